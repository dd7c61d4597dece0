// loader.js comes from the server, beside client.wasm.
export function load(onProgress: (text: string) => void): Promise<void>;
