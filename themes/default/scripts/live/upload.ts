// Takes files from a reader, by the drop zone's input or dropped anywhere on the figure.

/** The files are held whole in the engine's memory, which a browser bounds. */
const mostMebibytes = 512;

export interface Upload {
  figure: string;
  serial: number;
  files: File[];
}

let serial = 0;

export function acceptFiles(figure: HTMLElement, accept: (upload: Upload) => void, refuse: (reason: string) => void): void {
  const take = (list: FileList | null | undefined) => {
    const files = [...(list ?? [])].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    if (files.reduce((sum, { size }) => sum + size, 0) > mostMebibytes * 2 ** 20) {
      refuse(`That is more than ${mostMebibytes} MiB, the limit in a browser. Compress it with gzip, or use shardbook run.`);
    } else if (files.length > 0) {
      accept({ figure: figure.id, serial: ++serial, files });
    }
  };
  const hover = (event: DragEvent, isOver: boolean) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    figure.classList.toggle("sb-dropping", isOver);
  };
  figure.addEventListener("dragover", (event) => hover(event, true));
  figure.addEventListener("dragleave", (event) => hover(event, false));
  figure.addEventListener("drop", (event) => {
    hover(event, false);
    if ([...(event.dataTransfer?.items ?? [])].some((item) => item.webkitGetAsEntry()?.isDirectory)) refuse("That is a folder. Drop the files in it.");
    else take(event.dataTransfer?.files);
  });
  figure.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.type !== "file") return;
    take(target.files);
    target.value = ""; // so that the same file, once mended, can be chosen again
  });
}
