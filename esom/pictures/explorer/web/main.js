// Each part joins the page as it is imported.

import "./controls.js";
import "./ink.js";
import "./memory.js";
import "./profile.js";
import "./table.js";

document.getElementById("loading").remove();
