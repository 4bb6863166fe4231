// Takes files from a reader, by the drop zone's input or dropped anywhere on the figure.

/** The files are held whole in the engine's memory, which the browser limits. */
const mostMebibytes = 512;

export interface Upload {
  figure: string;
  serial: number;
  files: File[];
}

let serial = 0;

export interface Recipient {
  /** The files that it has, and whether they could be read. */
  held(): { files: File[]; isRead: boolean };
  /** With no upload, the last file has been removed. */
  accept(upload?: Upload): void;
  refuse(reason: string): void;
}

export function acceptFiles(figure: HTMLElement, { held, accept, refuse }: Recipient): void {
  const hold = (files: File[]) => accept(files.length > 0 ? { figure: figure.id, serial: ++serial, files } : undefined);
  const take = (list: FileList | null | undefined) => {
    const added = [...(list ?? [])].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    const { files: before, isRead } = held();
    // Two runs often have files of one name. A file is replaced only by itself, or by its corrected version.
    const replaces = (old: File, file: File) => old.name === file.name && (!isRead || (old.size === file.size && old.lastModified === file.lastModified));
    const files = [...before.filter((old) => !added.some((file) => replaces(old, file))), ...added];
    if (files.reduce((sum, { size }) => sum + size, 0) > mostMebibytes * 2 ** 20) {
      refuse(`That is more than ${mostMebibytes} MiB, the limit in a browser. Compress it with gzip, or use shardbook run.`);
    } else if (added.length > 0) {
      hold(files);
    }
  };
  figure.addEventListener("click", ({ target }) => {
    const place = target instanceof HTMLElement ? target.dataset.remove : undefined;
    if (place === undefined) return;
    figure.querySelector<HTMLElement>(".sb-drop input")?.focus({ preventScroll: true });
    hold(held().files.filter((_, i) => i !== Number(place)));
  });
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
    target.value = ""; // so that the same file, once corrected, can be chosen again
  });
}
