import type { DeepPartial, Styles } from "klinecharts";
import type { Chart } from "./types";

/** The chart draws on a canvas, which CSS cannot reach, so the theme's colours are handed to it. */
export function chartStyles(style: Chart["style"]): DeepPartial<Styles> {
  const css = getComputedStyle(document.documentElement);
  const colour = (name: string) => css.getPropertyValue(`--${name}`).trim();
  const [up, down, muted, line, accent] = ["up", "down", "muted", "line", "accent"].map(colour);
  const font = { family: "Inter Variable, sans-serif", size: 11 };
  const change = { upColor: up, downColor: down, noChangeColor: muted };
  const axis = { axisLine: { show: false }, tickLine: { show: false }, tickText: { ...font, color: muted } };
  const crosshair = {
    line: { color: muted },
    text: { ...font, color: colour("page"), backgroundColor: colour("ink"), borderColor: colour("ink") },
  };
  return {
    grid: { horizontal: { color: line, style: "solid" }, vertical: { show: false } },
    candle: {
      type: style === "line" ? "area" : "candle_solid",
      bar: {
        ...change,
        upBorderColor: up,
        upWickColor: up,
        downBorderColor: down,
        downWickColor: down,
        noChangeBorderColor: muted,
        noChangeWickColor: muted,
      },
      area: {
        lineColor: accent,
        point: { show: false },
        backgroundColor: [
          { offset: 0, color: `${accent}00` },
          { offset: 1, color: `${accent}33` },
        ],
      },
      priceMark: {
        high: { show: false },
        low: { show: false },
        last: { ...change, text: { ...font, color: colour("page") } },
      },
      tooltip: { showRule: "follow_cross", title: { show: false }, legend: { ...font, color: colour("ink") } },
    },
    indicator: {
      bars: [{ upColor: `${up}55`, downColor: `${down}55`, noChangeColor: `${muted}55` }],
      tooltip: { showRule: "none" },
    },
    xAxis: axis,
    yAxis: axis,
    separator: { size: 0 },
    crosshair: { horizontal: crosshair, vertical: crosshair },
  };
}
