package chart_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/chart"
)

type drawn struct {
	points [][2]*float64
	labels []string
}

func decode(t *testing.T, encoded []byte) []drawn {
	t.Helper()
	var data struct {
		Option struct {
			Series []struct{ Data [][2]*float64 }
		}
		Series []struct{ Labels []string }
	}
	if err := json.Unmarshal(encoded, &data); err != nil {
		t.Fatal(err)
	}
	all := make([]drawn, len(data.Series))
	for i := range all {
		all[i] = drawn{data.Option.Series[i].Data, data.Series[i].Labels}
	}
	return all
}

func (d drawn) at(x float64) int {
	return slices.IndexFunc(d.points, func(point [2]*float64) bool { return *point[0] == x })
}

func noisy(n int, seed uint64) chart.Series {
	random, s := rand.New(rand.NewPCG(seed, 1)), chart.Series{}
	for i := range n {
		s.X, s.Y = append(s.X, float64(i)), append(s.Y, 10+random.Float64())
	}
	return s
}

func TestALongLineKeepsSpikesGapsAndEnds(t *testing.T) {
	s := noisy(1_000_000, 1)
	stay := []int{0, 999_999, 123_457, 499_999, 500_000, 500_001}
	s.Keep, s.Y[500_000] = []int{123_457}, math.NaN()
	for i := 1234; i < len(s.Y); i += 9973 {
		s.Y[i], s.Y[i+1], stay = 50, -50, append(stay, i, i+1)
	}
	s.Describe = func(i int) chart.Tip { return chart.Tip{Label: map[int]string{123_457: "kept"}[i]} }
	built := chart.XY{Series: []chart.Series{s}, Zoom: "x"}.Build()

	first, detail := decode(t, built.Data)[0], decode(t, built.Detail)[0]
	for _, level := range []drawn{first, detail} {
		for _, i := range stay {
			if level.at(float64(i)) < 0 {
				t.Fatalf("point %d is gone", i)
			}
		}
		if level.points[level.at(500_000)][1] != nil || level.labels[level.at(123_457)] != "kept" {
			t.Error("the gap or the label is misplaced")
		}
	}
	if n := len(first.points); n > chart.UsualLimit+5 || len(detail.points) < 8*n {
		t.Errorf("%d points at first, and %d in the detail", n, len(detail.points))
	}
	if size := len(built.Data) + len(built.Detail); size > 950_000 {
		t.Errorf("the chart takes %d bytes", size)
	}
	if !strings.Contains(built.Note, "of 999,999 points") || !strings.Contains(built.Note, "Zoom in") {
		t.Errorf("the note is %q", built.Note)
	}
}

func TestManyNarrowGapsDoNotBreakALineIntoDots(t *testing.T) {
	s := noisy(100_000, 2)
	for i := range s.Y {
		if i%10 == 5 || i > 40_000 && i < 50_000 {
			s.Y[i] = math.NaN()
		}
	}
	built := chart.XY{Series: []chart.Series{s}}.Build()
	if gaps := strings.Count(string(built.Data), "null]"); gaps != 1 || built.Detail != nil {
		t.Errorf("%d gaps are drawn, and the detail has %d bytes", gaps, len(built.Detail))
	}
}

func TestShortLinesStayWholeAndLayersKeepTheSamePoints(t *testing.T) {
	if note := (chart.XY{Series: []chart.Series{noisy(chart.UsualLimit, 1)}}).Build().Note; note != "" {
		t.Errorf("nothing was thinned, but the note is %q", note)
	}
	below, above := noisy(50_000, 3), noisy(50_000, 4)
	below.Mark, below.Stack, above.Mark, above.Stack = chart.Fill, true, chart.Fill, true
	below.Y[777], above.Y[777], above.Y[40_000] = 99, 0, 99
	got := decode(t, chart.XY{Series: []chart.Series{below, above, noisy(1000, 5)}}.Build().Data)
	sameX := func(a, b [2]*float64) bool { return *a[0] == *b[0] }
	if !slices.EqualFunc(got[0].points, got[1].points, sameX) || got[1].at(777) < 0 || got[0].at(40_000) < 0 || len(got[2].points) != 1000 {
		t.Errorf("the series keep %d, %d and %d points", len(got[0].points), len(got[1].points), len(got[2].points))
	}
}

func TestAScatterKeepsOutliersAndWhatMustStay(t *testing.T) {
	random, crowd := rand.New(rand.NewPCG(6, 7)), chart.Series{Mark: chart.Points, Keep: []int{5, 6, 7}}
	for range 100_000 {
		crowd.X, crowd.Y = append(crowd.X, random.NormFloat64()), append(crowd.Y, math.Exp(random.NormFloat64()))
	}
	crowd.X[10], crowd.Y[11], crowd.Y[12], crowd.X[13] = 9, 1e-6, 1e5, 7
	crowd.Describe = func(i int) chart.Tip { return chart.Tip{Label: strconv.Itoa(i)} }
	rare := chart.Series{Mark: chart.Points, X: []float64{0}, Y: []float64{1}}
	got := decode(t, chart.XY{Y: chart.Axis{Log: true}, Series: []chart.Series{crowd, rare}, Limit: 1000}.Build().Data)
	for _, label := range []string{"5", "6", "7", "10", "11", "12", "13"} {
		if !slices.Contains(got[0].labels, label) {
			t.Errorf("point %s is gone", label)
		}
	}
	if n := len(got[0].points); n > 1003 || n < 300 || len(got[1].points) != 1 {
		t.Errorf("kept %d of the crowd and %d of the rare series", n, len(got[1].points))
	}
}

func TestGapsAreNotCountedAsPoints(t *testing.T) {
	s := noisy(50_000, 1)
	for i := 100; i < len(s.Y); i++ {
		s.Y[i] = math.NaN()
	}
	if built := (chart.XY{Series: []chart.Series{s}}).Build(); built.Note != "" || len(decode(t, built.Data)[0].points) != 102 {
		t.Errorf("a run that ended early is drawn in %d bytes, with the note %q", len(built.Data), built.Note)
	}
}

func TestSmooth(t *testing.T) {
	for amount, want := range map[float64]string{2: "[4 3 NaN 5e+29 5e+29 2 3]", 0.5: "[4 2.667 NaN 5.714e+29 2.667e+29 1.29e+29 6.349e+28]"} {
		if got := fmt.Sprintf("%.4g", chart.Smooth([]float64{4, 2, math.NaN(), 1e30, 1, 3, 3}, amount)); got != want {
			t.Errorf("%v gives %s, want %s", amount, got, want)
		}
	}
}

func TestHistogramCountsEveryValueOnce(t *testing.T) {
	tenths := chart.Histogram(chart.Edges([]float64{0.1, 0.5}, 4, false), []float64{0.1, 0.3, 0.3, 0.39, 0.5, math.NaN()})
	if !slices.Equal(tenths.X, []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6}) || !slices.Equal(tenths.Y, []float64{1, 0, 3, 0, 1}) {
		t.Errorf("edges %v hold %v", tenths.X, tenths.Y)
	}
	random := rand.New(rand.NewPCG(8, 9))
	for range 2000 {
		log, values := random.IntN(2) == 0, make([]float64, 1+random.IntN(20))
		start, width := math.Pow10(random.IntN(24)-12), math.Pow10(random.IntN(24)-12)
		for i := range values {
			values[i] = start + width*float64(random.IntN(100))
		}
		s, total := chart.Histogram(chart.Edges(values, random.IntN(30), log), values), 0.0
		for _, count := range s.Y {
			total += count
		}
		if int(total) != len(values) {
			t.Fatalf("edges %v hold %v of %v", s.X, total, values)
		}
	}
}

func TestOnlyWebLinksAreKept(t *testing.T) {
	links := []string{"https://example.org/commit/1", "javascript:alert(1)", "a.html", "data://x"}
	wantIn(t, chart.XY{
		X:      chart.Axis{Time: true},
		Series: []chart.Series{{X: []float64{1, 2, 3, 4}, Y: []float64{1, 2, 3, 4}, Links: links}},
		Events: []chart.Event{{At: 2, Link: links[1]}, {At: 1, Link: links[0]}},
		Bands:  []chart.Band{{From: 2, To: 0}, {To: math.NaN()}},
	}.Build(), `"links":["https://example.org/commit/1","","",""]`, `"x":{"unit":"time"}`, `"bands":[{"from":0,"to":2}]`,
		`"events":[{"at":1,"link":"https://example.org/commit/1"},{"at":2}]`)
}
