package jsontext

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
)

func TestValuesAreWrittenAsJSON(t *testing.T) {
	for want, value := range map[string]any{
		`null`:                      math.Inf(-1),
		`9007199254740993`:          int64(1<<53 + 1),
		`0.000025`:                  2.5e-5,
		`[1.5,null]`:                []float64{1.5, math.NaN()},
		`[true,null,[],"é"]`:        []any{true, nil, []int(nil), "é"},
		"\"\\\"\\\\\\u000a\uFFFD\"": "\"\\\n\xff",
	} {
		if got := string(AppendValue(nil, value)); got != want {
			t.Errorf("%#v is written as %s, want %s", value, got, want)
		}
	}
}

func TestNumbersAreNotRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		number := random.NormFloat64() * math.Pow10(random.IntN(60)-30)
		var back float64
		if text := AppendValue(nil, number); json.Unmarshal(text, &back) != nil || back != number {
			t.Fatalf("%v is written as %s", number, text)
		}
	}
}
