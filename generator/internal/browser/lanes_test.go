package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

func TestProfileTimelineDescribesBarsAndLoadsDetail(t *testing.T) {
	// Too many kernels for the page in the first 100 ms, then a gap, and an all-reduce.
	var trace strings.Builder
	trace.WriteString(`[{"ph": "X", "cat": "cpu_op", "name": "<b>load", "ts": 100000, "dur": 50000},`)
	for i := range 20_000 {
		fmt.Fprintf(&trace, `{"ph": "X", "cat": "kernel", "name": "tiny_gemm", "ts": %d, "dur": 5},`, 5*i)
	}
	trace.WriteString(`{"ph": "X", "cat": "kernel", "name": "ncclKernel_AllReduce(int)", "ts": 150000, "dur": 50000}]`)
	profile := analyses.Find("profile")
	p, _ := profile.Params.Decode(profile.Name, param.Table{{Key: "data", Value: "t"}})
	r, err := profile.Analyse(p, engine.Memory{"t": []byte(trace.String())})
	if err != nil {
		t.Fatal(err)
	}
	page := openFigure(t, r.View([]string{"timeline"}).Blocks[0])
	page.WaitForChart(in("timeline", ".sb-chart"))
	tipAt := func(x, y float64, start string) {
		t.Helper()
		page.Hover(browser.Point{})
		page.Hover(page.Within(in("timeline", ".sb-canvas"), x, y))
		page.Wait(`$(%s)?.textContent.startsWith(%s)`, in("timeline", ".sb-tooltip"), start)
	}
	tipAt(0.3, 0.15, "Several kernels")
	tipAt(0.65, 0.15, "Rank 0 is idleStart100 msDuration50 msThe CPU ran <b>load")
	tipAt(0.9, 0.42, "ncclKernel_AllReduceAll-reduceRank 0Start150 msDuration50 ms")

	for range 3 {
		before := browser.Eval[float64](page, instance("timeline")+`.getOption().xAxis[0].max`)
		page.Drag(page.Within(in("timeline", ".sb-canvas"), 0.3, 0.2), page.Within(in("timeline", ".sb-canvas"), 0.35, 0.2))
		page.Wait(instance("timeline")+`.getOption().xAxis[0].max < %s`, before)
	}
	waitForText(page, "timeline", "tiny_gemm")
}
