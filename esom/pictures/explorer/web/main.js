// Each part joins the page as it is imported.

import "./frame.js";
import "./guide.js";
import "./ink.js";
import "./keys.js";
import "./legend.js";
import "./memory.js";
import "./profile.js";
import "./table.js";
import "./tools.js";

document.getElementById("loading").remove();
