// The arrays that packing.py put into the page.

const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
};
const GAP = 2 ** 32 - 1;

export const facts = JSON.parse(document.getElementById("facts").textContent);

export async function unpack({ text, type, scale, offset, width }) {
  const packed = new Response(fromBase64(document.getElementById(text).textContent));
  const inflated = new Response(packed.body.pipeThrough(new DecompressionStream("deflate")));
  if (type === "json") return inflated.json();
  const codes = interleaved(new Uint8Array(await inflated.arrayBuffer()), TYPES[type]);
  if (width) {
    for (let i = width; i < codes.length; i++) codes[i] += codes[i - width];
    for (let i = 0; i < codes.length; i++) if (i % width) codes[i] += codes[i - 1];
  }
  if (!scale) return codes;
  const values = new Float64Array(codes.length);
  for (let i = 0; i < codes.length; i++) {
    values[i] = codes[i] === GAP ? NaN : (codes[i] + offset) / scale;
  }
  return values;
}

export function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

function interleaved(planes, Type) {
  const size = Type.BYTES_PER_ELEMENT;
  const bytes = new Uint8Array(planes.length);
  for (let nth = 0, from = 0; nth < size; nth++) {
    for (let to = nth; to < bytes.length; to += size) bytes[to] = planes[from++];
  }
  return new Type(bytes.buffer);
}
