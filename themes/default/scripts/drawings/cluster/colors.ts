// What the colour and the number of a GPU mean.

import type { LegendItem } from "../../figure/legend";
import { hues, mix, type Palette } from "../../figure/palette";
import { type Axis, axisNamed, type ClusterData, coordinate } from "./ranks";

/** People cannot distinguish more colours than this, and each colour is one more path to draw. */
const wheelSteps = 90;
const mostShades = 16;
/** With more places than this, scattered hues blur into grey, so hues follow the colour wheel in order. */
const mostScattered = 256;

const nouns: Record<string, string> = { dp: "Replica", pp: "Stage" };

export function nameOfPlace({ name }: Axis): string {
  return nouns[name] ?? `${name} rank`;
}

/** An axis keeps one colour wherever its groups are lit or listed. */
export function groupColor({ name }: Axis, palette: Palette): string {
  return palette.series(["tp", "pp", "dp", "cp", "etp", "ep", "edp"].indexOf(name) + 1);
}

/** Hue is a GPU's place on one axis. With replicas as hues, shade and number are the stage. */
export class Coloring {
  private readonly numbered: Axis;
  private readonly shades: number;
  private readonly fills: string[] = [];

  constructor(
    private readonly data: ClusterData,
    readonly axis: Axis,
    private readonly palette: Palette,
  ) {
    const stages = axisNamed(data, "pp");
    this.numbered = axis.name === "dp" && stages.size > 1 ? stages : axis;
    this.shades = this.numbered === axis ? 1 : Math.min(stages.size, mostShades);
  }

  fill(rank: number): string {
    if (rank >= this.data.working) return this.palette.text;
    const shade = Math.floor((coordinate(this.numbered, rank) * this.shades) / this.numbered.size);
    return this.color(coordinate(this.axis, rank), shade);
  }

  label(rank: number): string {
    return rank >= this.data.working ? "×" : String(coordinate(this.numbered, rank));
  }

  legend(): LegendItem[] {
    const { axis, data } = this;
    const last = axis.size - 1;
    const places = axis.size <= hues ? [...Array(axis.size).keys()] : [0, 1, 2, 3, last];
    const listed = axis.size > mostScattered ? [0, 1, 2, 3, 4].map((quarter) => Math.round((last * quarter) / 4)) : places;
    const items: LegendItem[] = listed.map((place, i) => ({
      label: i === 0 ? `${nameOfPlace(axis)} 0` : `${listed[i - 1] === place - 1 ? "" : "… "}${place}`,
      color: this.color(place, this.shades - 1),
    }));
    if (data.working < data.nodes * data.gpusPerNode) items.push({ label: "Idle (×)", color: this.palette.text });
    if (this.numbered !== axis) items.push({ label: `Shade and number: stage 0 to ${this.numbered.size - 1}` });
    return items;
  }

  private color(place: number, shade: number): string {
    const { palette, shades } = this;
    const faded = shades > 1 ? (shades > 2 ? 0.64 : 0.5) * (1 - shade / (shades - 1)) : 0;
    const hue = this.hueOf(place);
    return (this.fills[hue * shades + shade] ??= mix(
      this.axis.size <= hues ? palette.series(hue + 1) : wheel(hue, palette.dark ? 0.74 : 0.67),
      palette.background,
      faded,
    ));
  }

  /** A slot of the palette while it has enough, and otherwise a step of the wheel. Neighbours always differ. */
  private hueOf(place: number): number {
    const { size } = this.axis;
    if (size <= hues) return place;
    const goldenAngle = 0.381966;
    const turns = size <= mostScattered ? place * goldenAngle : (0.75 * place) / size + (place % 2) * 0.08;
    return Math.round(turns * wheelSteps) % wheelSteps;
  }
}

/** A colour of the OKLCH hue circle, from blue on. All are equally light and strong, so none stands out. */
function wheel(step: number, lightness: number): string {
  const chroma = 0.125;
  const angle = ((255 + (360 * step) / wheelSteps) * Math.PI) / 180;
  const [a, b] = [chroma * Math.cos(angle), chroma * Math.sin(angle)];
  const long = (lightness + 0.39634 * a + 0.2158 * b) ** 3;
  const medium = (lightness - 0.10556 * a - 0.06385 * b) ** 3;
  const short = (lightness - 0.08948 * a - 1.29149 * b) ** 3;
  const linear = [
    4.07674 * long - 3.30771 * medium + 0.23097 * short,
    -1.26844 * long + 2.60976 * medium - 0.34132 * short,
    -0.0042 * long - 0.70342 * medium + 1.70761 * short,
  ];
  const bytes = linear.map((light) => Math.round(255 * Math.min(Math.max(light, 0), 1) ** (1 / 2.2)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
