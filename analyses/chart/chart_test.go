package chart_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
)

func wantIn(t *testing.T, built *report.Chart, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(string(built.Data), fragment) {
			t.Errorf("no %s in %s", fragment, built.Data)
		}
	}
}

func TestZerosAndGapsSurvive(t *testing.T) {
	zero, nan := 0.0, math.NaN()
	wantIn(t, chart.XY{
		Y:      chart.Axis{Min: &zero, Max: &nan},
		Series: []chart.Series{{X: []float64{0, 1, 2}, Y: []float64{0, nan, math.Inf(1)}, Low: []float64{nan, 0, 1}}},
		Rules:  []chart.Rule{{Label: "no change"}, {At: nan}},
	}.Build(), `[[0,0],[1,null],[2,null]]`, `"min":0}`, `"low":[null,0,1]`, `"rules":[{"label":"no change","at":0}]`)

	wantIn(t, chart.Heatmap{
		X: chart.Axis{Categories: []string{"a", "b"}}, Y: chart.Axis{Categories: []string{"c"}},
		Value: chart.Axis{Min: &zero},
		Cells: []chart.HeatCell{{}, {X: 1, Value: nan, Note: "refused"}},
	}.Build(), `[[0,0,0],[1,0,null]]`, `"value":{"min":0}`, `"notes":["","refused"]`, `"data":["a","b"]`, `"data":["c"]`)
}

func TestDigits(t *testing.T) {
	line := func(x, y []float64) *report.Chart { return chart.XY{Series: []chart.Series{{X: x, Y: y}}}.Build() }
	wantIn(t, line([]float64{1, 16777217}, []float64{1.0 / 3, 12345678.9}), `[[1,0.333333],[16777217,12345679]]`)
	wantIn(t, line([]float64{0, 1}, []float64{0.3, math.Nextafter(0.3, 1)}), `[[0,0.3],[1,0.3]]`)

	var data struct {
		Option struct{ Series []struct{ Data [][2]float64 } }
	}
	times := []float64{1.7e9 + 0.001, 1.7e9 + 0.002, 1.7e9 + 1}
	if err := json.Unmarshal(line(times, times).Data, &data); err != nil {
		t.Fatal(err)
	}
	for i, point := range data.Option.Series[0].Data {
		if math.Abs(point[0]-times[i]) > 1e-5 {
			t.Errorf("timestamp %f became %f", times[i], point[0])
		}
	}
}

func TestTextStaysTextAndNoPaletteIsWritten(t *testing.T) {
	built := chart.XY{Series: []chart.Series{{Name: "layer__f__0</script>"}}}.Build()
	wantIn(t, built, `layer__f__0\u003c/script\u003e`)
	if strings.Contains(string(built.Data), "#") {
		t.Errorf("a colour in %s", built.Data)
	}
}

func TestBoxes(t *testing.T) {
	got := chart.Boxes(2, []float64{10, 1, math.NaN(), 4, 2})
	if want := (chart.BoxStats{Category: 2, Min: 1, Q1: 1.75, Median: 3, Q3: 5.5, Max: 10}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	wantIn(t, chart.XY{Series: []chart.Series{{Mark: chart.Box, Boxes: []chart.BoxStats{got, chart.Boxes(0, nil)}}}}.Build(),
		`[[2,1,1.75,3,5.5,10],[0,null,null,null,null,null]]`)
}

func BenchmarkBuild(b *testing.B) {
	series := chart.Series{Name: "latency"}
	for i := range 1000 {
		series.X, series.Y = append(series.X, float64(i)/7), append(series.Y, math.Sqrt(float64(i)))
	}
	for b.Loop() {
		chart.XY{Series: []chart.Series{series}}.Build()
	}
}
