package formula

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func values(name string) []float64 {
	return []float64{map[string]float64{"a": 6, "b.c": 3, "ns/op": 2, "inf": math.Inf(1), "2x": 4, "größe": 5}[name]}
}

func TestEval(t *testing.T) {
	for text, want := range map[string]string{
		"a - b.c - 1": "2", "a / b.c / 2": "1", "1 + a * 2": "13", "(1 + a) * -2": "-14", "`ns/op`*1e-3+.5": "0.502",
		"min(a, b.c, 4) + MAX(1, 2x)": "7", "größe": "5", "a / 0": "NaN", "1 / (1 / 0)": "NaN", "min(a, inf)": "NaN",
		"a > b.c": "1", "a <= 5 or not a = 7": "1", "a > 1 && b.c != 3": "0", "0.1 + 0.2 == 0.3": "1", "abs(1 - a)": "5",
		"a < 0 ? 1 : a < 9 ? 2 : 3": "2", "a / 0 > 1": "NaN", "a / 0 > 1 ? 1 : 2": "NaN", "has(a / 0) and a / 0 > 1": "0",
		"note + not + true": "0", "1e15 == 1e15 + 1": "0", "2-a": "-4",
	} {
		f, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got := fmt.Sprint(f.Eval(1, values)[0]); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{"a + (b + `c d`) + 2 * e": "a|b|c d|2 * e", "a + b - c": "a + b - c", "max(a, b)": "max(a, b)"} {
		f, _ := Parse(text)
		var terms []string
		for _, term := range f.Terms() {
			terms = append(terms, term.Text)
		}
		if got := strings.Join(terms, "|"); got != want {
			t.Errorf("%s has the terms %s, want %s", text, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"": "it ends", "(a": "closing bracket", "a b": "backticks", "`a": "closing backtick", "log(a)": "is not a function",
		"min(a)": "set aggregate", strings.Repeat("(", 99): "nested", strings.Repeat("a+", 3000): "longer than",
		"1 < a < 3": "two values", "a ? 1": "other result", `a == "x"`: "backticks", strings.Repeat("!", 99): "nested", strings.Repeat("a?", 99): "nested",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("min(a, `ns/op`) * -1e+3 / (b.c + 2)")
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := Parse(text); err == nil && math.IsInf(parsed.Eval(1, values)[0], 0) {
			t.Errorf("%q is infinite, not missing", text)
		}
	})
}
