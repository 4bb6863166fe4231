// Draws the page's Mermaid diagrams in the colours of the theme. Without Mermaid, their text stays as code.

import { loadAsset } from "./shared/load";
import { keepingPlace } from "./shared/place";

/** The part of Mermaid's API that is used here. Its own types would bring a hundred packages. */
interface Mermaid {
  initialize(config: Record<string, unknown>): void;
  render(id: string, text: string): Promise<{ svg: string }>;
}

declare global {
  interface Window {
    mermaid?: Mermaid;
  }
}

/** A wide diagram shrinks to this share of its size, and then scrolls. */
const smallestScale = 0.5;
/** Settings that a diagram's own text cannot change. */
const lockedSettings = ["secure", "securityLevel", "startOnLoad", "maxTextSize", "maxEdges", "suppressErrorRendering", "dompurifyConfig", "themeCSS"];

const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

/** Reads any CSS colour as red, green, blue and alpha. */
function channels(color: string): number[] {
  if (!pixel) return [0, 0, 0, 0];
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = "transparent"; // kept if the next value is not a colour
  pixel.fillStyle = color;
  pixel.fillRect(0, 0, 1, 1);
  return [...pixel.getImageData(0, 0, 1, 1).data];
}

function brightness(color: string): number | undefined {
  const [red = 0, green = 0, blue = 0, alpha = 0] = channels(color);
  return alpha < 128 ? undefined : (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
}

function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function settings(): Record<string, unknown> {
  // Mermaid derives more colours from these, and reads only plain ones.
  const tint = (name: string, percent: number) =>
    `rgb(${channels(`color-mix(in srgb, ${token(name)} ${percent}%, ${token("bg")})`).slice(0, 3).join(", ")})`;
  const [text, muted, border, surface] = ["text", "muted", "border", "surface"].map(token);
  const hues = ["accent", "warning", "good", "violet", "danger", "teal"];
  const series = Array.from({ length: 12 }, (_, i) => tint(hues[i % hues.length] ?? "accent", i < hues.length ? 38 : 20));
  return {
    startOnLoad: false,
    securityLevel: "strict",
    secure: lockedSettings,
    suppressErrorRendering: true,
    dompurifyConfig: { FORBID_TAGS: ["style", "form", "input", "button", "img"], FORBID_ATTR: ["style"] },
    theme: "base",
    fontFamily: token("font-sans"),
    themeVariables: {
      darkMode: document.documentElement.dataset.theme === "dark",
      fontFamily: token("font-sans"),
      fontSize: "15px",
      background: token("bg"),
      textColor: text,
      lineColor: muted,
      primaryColor: tint("accent", 10),
      primaryTextColor: text,
      primaryBorderColor: tint("accent", 60),
      secondaryColor: tint("good", 12),
      secondaryTextColor: text,
      tertiaryColor: surface,
      tertiaryTextColor: text,
      tertiaryBorderColor: border,
      edgeLabelBackground: token("bg"),
      noteBkgColor: tint("warning", 12),
      noteTextColor: text,
      noteBorderColor: tint("warning", 45),
      sequenceNumberColor: token("bg"),
      rowOdd: token("bg"),
      rowEven: surface,
      gridColor: border,
      sectionBkgColor: token("surface-2"),
      altSectionBkgColor: token("bg"),
      doneTaskBkgColor: token("surface-2"),
      critBkgColor: tint("danger", 25),
      pieOpacity: 1,
      pieStrokeColor: token("bg"),
      pieOuterStrokeWidth: 0,
      ...Object.fromEntries(series.flatMap((color, i) => [[`pie${i + 1}`, color], [`cScale${i}`, color], [`cScaleLabel${i}`, text]])),
      xyChart: { backgroundColor: "transparent", plotColorPalette: hues.map(token).join(",") },
    },
  };
}

/** Authors give nodes fixed fills, chosen for one scheme. Their labels must be readable in the other too. */
function keepLabelsReadable(svg: SVGSVGElement): void {
  for (const node of svg.querySelectorAll(".node, .cluster")) {
    const shape = node.querySelector("rect, polygon, circle, ellipse, path");
    const behind = shape ? brightness(getComputedStyle(shape).fill) : undefined;
    if (behind === undefined) continue;
    for (const label of node.querySelectorAll<HTMLElement | SVGElement>(".nodeLabel, .nodeLabel *, text")) {
      const property = label instanceof SVGElement ? "fill" : "color";
      const ink = brightness(getComputedStyle(label)[property]) ?? behind;
      if (Math.abs(ink - behind) < 0.35) label.style.setProperty(property, behind > 0.5 ? "#1b2029" : "#ffffff", "important");
    }
  }
}

let drawn = 0;

async function draw(mermaid: Mermaid, diagram: Element, background: string): Promise<void> {
  const output = document.createElement("div");
  try {
    const { svg } = await mermaid.render(`sb-diagram-${++drawn}`, diagram.querySelector("pre")?.textContent ?? "");
    output.className = "diagram-drawing table-scroll"; // with a table's shadow on the side that has more
    // Printing does not wait for a new drawing, so a dark drawing includes its background.
    output.style.setProperty("--drawn-on", background);
    output.tabIndex = 0; // a wide diagram scrolls, also by keyboard
    output.innerHTML = svg; // sanitised by Mermaid
  } catch (error) {
    output.className = "diagram-error";
    output.textContent = `This diagram cannot be drawn. ${error instanceof Error ? error.message : String(error)}`;
  }
  const svg = output.querySelector("svg");
  if (svg) svg.style.minWidth = `${Math.round(svg.viewBox.baseVal.width * smallestScale)}px`;
  keepingPlace(diagram, () => {
    diagram.querySelector(":scope > div")?.remove();
    diagram.append(output);
  });
  if (svg) keepLabelsReadable(svg);
}

async function drawAll(): Promise<void> {
  await loadAsset("mermaid");
  const { mermaid } = window;
  if (!mermaid) return;
  mermaid.initialize(settings());
  const background = token("bg");
  // Mermaid draws one diagram at a time, in the order of the calls.
  await Promise.all([...document.querySelectorAll(".diagram:has(> pre)")].map((diagram) => draw(mermaid, diagram, background)));
}

let queue = Promise.resolve();

function redraw(): void {
  queue = queue.then(drawAll).catch((error: unknown) => console.error(error));
}

document.addEventListener("shardbook:theme", redraw);
redraw();
