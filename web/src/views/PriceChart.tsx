import { dispose, init, type Chart as Canvas, type Period } from "klinecharts";
import { useEffect, useRef } from "react";
import { decimalsOf, fixed } from "@/lib/format";
import { useTheme } from "@/shell/theme";
import { chartStyles } from "./chartStyles";
import type { Chart } from "./types";

const UNITS: Record<string, Period["type"]> = { m: "minute", h: "hour", d: "day", w: "week" };
const PRICE_PANE = "candle_pane";
const LEFT_GAP_PX = 16;
const RIGHT_GAP_PX = 12;
const HALF_LABEL_PX = 32;
const LABEL_HEIGHT_PX = 14;
const WIDEST_BAR_PX = 24;

export default function PriceChart({ view }: { view: Chart }) {
  const host = useRef<HTMLDivElement>(null);
  const { theme } = useTheme();

  useEffect(() => {
    const element = host.current!;
    const chart = draw(element, view);
    const observer = new ResizeObserver(() => fit(chart, view.candles.length));
    observer.observe(element);
    return () => {
      observer.disconnect();
      dispose(element);
    };
  }, [view, theme]);

  return (
    <div
      ref={host}
      role="img"
      aria-label={`Prices of ${view.instrument.symbol} in ${view.interval} bars`}
      title="Drag to pan. Hold Ctrl and scroll to zoom."
      // The chart would swallow the wheel, and trap someone who is scrolling through the thread.
      onWheelCapture={(event) => event.ctrlKey || event.metaKey || event.stopPropagation()}
      className="h-full"
    />
  );
}

function draw(element: HTMLElement, { instrument, interval, style, candles }: Chart) {
  const { symbol, currency, tick, timezone } = instrument;
  const chart = init(element, {
    timezone,
    hotkey: { enabled: false },
    styles: chartStyles(style),
    thousandsSeparator: { format: (value) => group(String(value), currency) },
  })!;
  // The library would put each chart first in the page's tab order.
  element.querySelector("[tabindex]")?.setAttribute("tabindex", "-1");
  const bars = candles.map(({ time, ...prices }) => ({ timestamp: Date.parse(time), ...prices }));
  chart.setSymbol({ ticker: symbol, pricePrecision: Math.max(2, decimalsOf(tick)), volumePrecision: 0 });
  chart.setPeriod({ span: parseInt(interval), type: UNITS[interval.slice(-1)] ?? "day" });
  chart.setDataLoader({ getBars: ({ type, callback }) => callback(type === "init" ? bars : [], false) });
  // Labels that would be cut off by an edge, or by the last price, are left out.
  chart.overrideXAxis({
    createTicks: ({ defaultTicks, bounding }) =>
      defaultTicks.filter(({ coord }) => coord > HALF_LABEL_PX && coord < bounding.width - HALF_LABEL_PX),
  });
  chart.overrideYAxis({
    paneId: PRICE_PANE,
    createTicks({ defaultTicks, range, bounding }) {
      const lastY = (bounding.height * (range.to - (candles.at(-1)?.close ?? 0))) / range.range;
      return defaultTicks.filter(({ coord }) => Math.abs(coord - lastY) > LABEL_HEIGHT_PX);
    },
  });
  if (candles.some(({ volume }) => volume > 0)) {
    chart.createIndicator({ name: "VOL", calcParams: [], paneId: "volume" });
    chart.setPaneOptions({ id: "volume", height: 36, minHeight: 36, dragEnabled: false });
    chart.overrideYAxis({ paneId: "volume", createTicks: () => [] });
  }
  return chart;
}

/** Shows all the bars, as far as the width allows. */
function fit(chart: Canvas, bars: number) {
  chart.resize();
  const width = chart.getSize(PRICE_PANE, "main")?.width ?? 0;
  chart.setBarSpace(Math.min(Math.max((width - LEFT_GAP_PX - RIGHT_GAP_PX) / bars, 1), WIDEST_BAR_PX));
  chart.setOffsetRightDistance(RIGHT_GAP_PX);
}

/** Regroups a figure that the chart has rounded. One that it has shortened, such as "1.2M", is left alone. */
function group(text: string, currency: string) {
  const value = Number(text);
  return Number.isFinite(value) ? fixed(value, text.split(".")[1]?.length ?? 0, currency) : text;
}
