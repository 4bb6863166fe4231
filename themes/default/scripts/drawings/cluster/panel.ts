// The controls above the cluster, and the list of one GPU's groups below it.

import { html } from "../../figure/dom";
import { format, missing } from "../../figure/format";
import type { Palette } from "../../figure/palette";
import { tooltip } from "../../figure/tooltip";
import { groupColor, nameOfPlace } from "./colors";
import { type Axis, type ClusterData, coordinate, member, nodeName, nodeOf, sharedAxes } from "./ranks";

/** A longer group is given by its first ranks, its last and its stride. */
const mostListed = 16;

export function colorChooser(axes: Axis[]): HTMLElement {
  const options = axes.map((axis) => html("option", { value: axis.name }, `${axis.name}: ${nameOfPlace(axis).toLowerCase()}`));
  return html("label", {}, "Colour by", html("select", {}, ...options));
}

/** Finds a rank by its number, as in "13" or "rank 13", or a node's first rank by "node 2" or part of its host name. */
export function findRank(data: ClusterData, sought: string): number | undefined {
  const typed = sought.trim().toLowerCase();
  const hosts = data.hosts?.map((host) => host.toLowerCase()) ?? [];
  const [, word, digits] = /^(rank|gpu|r|node)?[\s#:=]*(\d[\d,]*)$/.exec(typed) ?? [];
  // With host names, "node12" or "gpu12" may be one, or the start of one.
  const mayBeHost = typed !== "" && (!digits || (word !== undefined && word !== "rank"));
  const node = !mayBeHost ? -1 : hosts.includes(typed) ? hosts.indexOf(typed) : hosts.findIndex((host) => host.includes(typed));
  const rank = node >= 0 ? node * data.gpusPerNode : Number(digits?.replaceAll(",", "")) * (word === "node" ? data.gpusPerNode : 1);
  return rank < data.nodes * data.gpusPerNode ? rank : undefined;
}

export function rankFinder(data: ClusterData): HTMLElement {
  const placeholder = `0 to ${data.nodes * data.gpusPerNode - 1}`;
  const input = html("input", { type: "search", size: 12, placeholder, inputmode: data.hosts ? "text" : "numeric", "aria-invalid": "false" });
  return html("label", { class: "sb-finder" }, data.hosts ? "Find rank or host" : "Find rank", input);
}

/** Each button's value is the factor by which it zooms. */
export function zoomButtons(): HTMLElement {
  const button = (text: string, label: string, value: number) => html("button", { type: "button", "aria-label": label, title: label, value }, text);
  return html(
    "span",
    { class: "sb-zoomer" },
    button("−", "Zoom out", 0.5),
    button("+", "Zoom in, or hold Ctrl and scroll; drag to move", 2),
    button("Fit", "Fit the whole cluster", 0),
  );
}

/** Where a GPU sits, and its place on each axis. */
function describe(data: ClusterData, rank: number): string {
  const places = rank < data.working ? sharedAxes(data).map((axis) => `${nameOfPlace(axis).toLowerCase()} ${coordinate(axis, rank)}`) : ["idle"];
  return [`GPU ${rank % data.gpusPerNode} of ${nodeName(data, nodeOf(data, rank))}`, ...places].join(" · ");
}

/** Names a GPU that is too small to label, with a key to the colours of its groups. */
export function rankTip(data: ClusterData, rank: number, palette: Palette): HTMLElement {
  const axes = rank < data.working ? sharedAxes(data) : [];
  const groups = axes.map((axis) => ({ label: axis.name, value: `${format(axis.size)} ranks`, color: groupColor(axis, palette) }));
  return tooltip(`Rank ${rank}`, [nodeName(data, nodeOf(data, rank)), ...groups]);
}

export function listGroups(data: ClusterData, rank: number, palette: Palette): HTMLElement[] {
  const title = html("p", {}, html("strong", {}, `Rank ${rank}`), ` ${describe(data, rank)}`);
  const details = (axis: Axis) => (rank >= data.working ? ["none"] : [ranksOf(axis, rank), " ", html("small", {}, reachOf(data, axis, rank))]);
  return [title, groupRows(data, palette, details)];
}

export function listNoGroups(data: ClusterData, sought: string, palette: Palette): HTMLElement[] {
  const title = html("strong", {}, `No ${data.hosts ? "rank or host" : "rank"} matches “${sought}”.`);
  return [html("p", {}, title, ` Ranks are 0 to ${data.nodes * data.gpusPerNode - 1}.`), groupRows(data, palette, () => [missing])];
}

/** The rows stay even with no groups to list, so that the page does not move under the pointer. */
function groupRows(data: ClusterData, palette: Palette, details: (axis: Axis) => (string | Node)[]): HTMLElement {
  const rows = sharedAxes(data).map((axis) => {
    const dot = html("i");
    dot.style.background = groupColor(axis, palette);
    return html("div", {}, html("dt", {}, dot, axis.name), html("dd", {}, ...details(axis)));
  });
  return html("dl", {}, ...rows);
}

function ranksOf(axis: Axis, rank: number): string {
  const first = (length: number) => Array.from({ length }, (_, place) => member(axis, rank, place)).join(", ");
  if (axis.size <= mostListed) return first(axis.size);
  return `${first(4)}, … ${member(axis, rank, axis.size - 1)} (${format(axis.size)} ranks, ${format(axis.stride)} apart)`;
}

function reachOf(data: ClusterData, axis: Axis, rank: number): string {
  const spanned = nodeOf(data, member(axis, rank, axis.size - 1)) - nodeOf(data, member(axis, rank, 0)) + 1;
  return spanned === 1 ? "inside one node" : `across ${format(Math.min(spanned, axis.size))} nodes`;
}
