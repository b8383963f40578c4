// Reading the site's own archives, and writing a backup. The browser does the compressing.

const [DEFLATED, UTF8_NAMES] = [8, 0x800];

const through = async (bytes, stream) => new Uint8Array(await new Response(new Blob([bytes]).stream().pipeThrough(stream)).arrayBuffer());

/** A Map from path to bytes, of an archive that archives.py wrote. */
export async function unzip(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const files = [];
  for (let at = 0; view.getUint32(at, true) === 0x04034b50; ) {
    const [size, nameSize, extraSize] = [view.getUint32(at + 18, true), view.getUint16(at + 26, true), view.getUint16(at + 28, true)];
    const name = new TextDecoder().decode(bytes.subarray(at + 30, at + 30 + nameSize));
    at += 30 + nameSize + extraSize + size;
    files.push(through(bytes.subarray(at - size, at), new DecompressionStream("deflate-raw")).then((content) => [name, content]));
  }
  if (!files.length) throw new Error("serwer zwrócił coś innego niż archiwum");
  return new Map(await Promise.all(files));
}

/** Little-endian numbers, each given as [bytes, value]. */
const numbers = (...fields) => Uint8Array.from(fields.flatMap(([size, value]) => Array.from({ length: size }, (_, at) => value >>> (8 * at))));

/** A Blob, of a Map from path to bytes. */
export async function zip(files, now) {
  const time = (now.getHours() << 11) | (now.getMinutes() << 5) | (now.getSeconds() >> 1);
  const day = ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, bytes] of files) {
    const gzip = await through(bytes, new CompressionStream("gzip")); // it ends with the CRC-32 that a ZIP needs
    const [name, packed] = [new TextEncoder().encode(path), gzip.subarray(10, -8)];
    const about = [numbers([2, 20], [2, UTF8_NAMES], [2, DEFLATED], [2, time], [2, day]), gzip.subarray(-8, -4),
      numbers([4, packed.length], [4, bytes.length], [2, name.length], [2, 0])];
    entries.push(numbers([4, 0x04034b50]), ...about, name, packed);
    directory.push(numbers([4, 0x02014b50], [2, 20]), ...about, numbers([2, 0], [2, 0], [2, 0], [4, 0], [4, offset]), name);
    offset += 30 + name.length + packed.length;
  }
  const listing = new Blob(directory);
  const end = numbers([4, 0x06054b50], [4, 0], [2, files.size], [2, files.size], [4, listing.size], [4, offset], [2, 0]);
  return new Blob([...entries, listing, end], { type: "application/zip" });
}
