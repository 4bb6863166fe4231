// The colours of charts, read from the page's CSS variables so that a site can change them.
// Every colour is "#rrggbb".

export interface Palette {
  readonly dark: boolean;
  readonly font: string;
  readonly background: string;
  readonly surface: string;
  readonly text: string;
  readonly muted: string;
  /** Grid lines, and the stronger line of an axis. */
  readonly grid: string;
  readonly axis: string;
  /** The colour of marks that are only background information. */
  readonly neutral: string;
  readonly accent: string;
  readonly warning: string;
  readonly danger: string;
  readonly good: string;
  /**
   * The colour of a slot, from 1: blue, orange, green, red, sky, pink, indigo, olive.
   * Later slots repeat those hues, darker and lighter.
   */
  series(slot: number): string;
  /** The colour of a magnitude from 0 to 1. */
  ramp(share: number): string;
}

export const hues = 8;

/** Blends `share` of `other` into `color`. */
export function mix(color: string, other: string, share: number): string {
  const to = channels(other);
  return hex(channels(color).map((from, i) => from + ((to[i] ?? from) - from) * share));
}

/** Black or white, whichever reads better on `fill`. */
export function inkOn(fill: string): string {
  const [red = 0, green = 0, blue = 0] = channels(fill).map((channel) => (channel / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.24 ? "#10141a" : "#ffffff";
}

function channels(color: string): number[] {
  return [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
}

function hex(values: number[]): string {
  return `#${values.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
}

const palettes = new Map<string | undefined, Palette>();

/** The palette of the current colour scheme. It is the same object until the scheme changes. */
export function currentPalette(): Palette {
  const scheme = document.documentElement.dataset.theme;
  const palette = palettes.get(scheme) ?? readPalette(scheme === "dark");
  palettes.set(scheme, palette);
  return palette;
}

function readPalette(dark: boolean): Palette {
  const style = getComputedStyle(document.documentElement);
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const read = (name: string): string => {
    const written = style.getPropertyValue(`--${name}`).trim();
    if (!pen || /^#[\da-f]{6}$/i.test(written)) return written;
    // A canvas converts any other colour notation.
    pen.fillStyle = written;
    pen.fillRect(0, 0, 1, 1);
    return hex([...pen.getImageData(0, 0, 1, 1).data].slice(0, 3));
  };
  const numbered = (name: string, length: number) => Array.from({ length }, (_, i) => read(`${name}-${i + 1}`));
  const [background, text, muted] = [read("bg"), read("text"), read("muted")];
  const colors = numbered("series", hues);
  const stops = numbered("ramp", 5);
  return {
    dark,
    font: style.getPropertyValue("--font-sans").replace(/\s+/g, " ").trim() || "sans-serif",
    background,
    surface: read("surface"),
    text,
    muted,
    grid: mix(background, muted, 0.15),
    axis: mix(background, muted, 0.55),
    neutral: mix(background, muted, 0.5),
    accent: read("accent"),
    warning: read("warning"),
    danger: read("danger"),
    good: read("good"),
    series(slot) {
      const color = colors[(slot - 1) % hues] ?? muted;
      const round = Math.floor((slot - 1) / hues) % 4;
      return [color, mix(color, text, 0.42), mix(color, background, 0.4), mix(color, muted, 0.6)][round] ?? color;
    },
    ramp(share) {
      const at = Math.min(Math.max(share, 0), 1) * (stops.length - 1);
      return mix(stops[Math.floor(at)] ?? muted, stops[Math.ceil(at)] ?? muted, at % 1);
    },
  };
}
