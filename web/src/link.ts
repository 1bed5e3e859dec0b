// A scenario as the end of an address, which browsers send to no server.
const mostBytes = 4 << 20;
const marker = "#scenario=";

export async function packed(text: string): Promise<string> {
  const bytes = new Uint8Array(
    await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer(),
  );
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return marker + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export const holdsScenario = (address: string): boolean => address.includes(marker);

export async function unpacked(address: string): Promise<string> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      size += chunk.length;
      if (size > mostBytes) throw new Error("too large");
      next.enqueue(chunk);
    },
  });
  try {
    const base64 = (address.split(marker)[1] ?? "").trim().replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return await new Response(stream.pipeThrough(limit)).text();
  } catch {
    throw new Error(
      size > mostBytes ? "The link's scenario passes the limit of 4 MiB." : "The link is damaged, or was cut short.",
    );
  }
}
