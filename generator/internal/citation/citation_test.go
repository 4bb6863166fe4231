package citation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/internal/citation"
)

var values = map[string]report.Value{
	"a.dp": {Value: 3}, "b.dp": {Value: 8}, "a.fits": {Value: false}, "a.best": {Value: "zbv"}, "a.none": {},
	"a.step": {Value: 1.5, Unit: "s"}, "b.step": {Value: 2.0, Unit: "s"}, "a.1f1b.time": {Value: 500.0, Unit: "ms"},
	"a.room": {Value: -11.4, Unit: "GiB"}, "a.mfu": {Value: 0.4, Unit: units.Fraction}, "a.saved": {Value: 20.0, Unit: units.Percent},
	"my-run.RTX 4090.top-1": {Value: 7}, "2026-run.dp": {Value: 4}, "70b.dp": {Value: 2}, "../x-y/b.md#run.dp": {Value: 16},
	"a.run": {Value: 1.5, Unit: "days"}, "a.list": {Value: []any{1, 2}}, "a.size": {Value: 8.03e9, Unit: units.Compact},
}

func write(text string) (string, error) {
	c, err := citation.Parse(text)
	if err != nil {
		return "", err
	}
	return c.Text(func(name citation.Name) (report.Value, error) {
		if value, ok := values[name.String()]; ok {
			return value, nil
		}
		return report.Value{}, fmt.Errorf("no %s", name)
	})
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"(a.dp + 1) / b.dp | 1":                 "0.5",
		`a.fits ? "fits" : "does not fit"`:      "does not fit",
		`a.best == 'zbv' and not a.fits`:        "yes",
		`a.fits || a.dp >= 3 ? “a | b” : ""`:    "a | b",
		`a.fits == false`:                       "yes",
		`"short by " + -a.room + "!" | 0`:       "short by 11 GiB!",
		`has(a.none) ? "at " + a.none : "none"`: "none",
		"a.none + 1":                            units.Missing,
		"a.none > 1 ? 1 : 2":                    units.Missing,
		"a.dp / 0":                              units.Missing,
		"b.step - a.step":                       "0.5 s",
		"2 * a.step / a.dp":                     "1 s",
		"max(a.step, 3)":                        "3 s",
		"abs(a.room)":                           "11.4 GiB",
		"a.step / b.step":                       "0.75",
		"1 / b.step":                            "0.5",
		"a.step * b.step":                       "3",
		"a.mfu * b.step":                        "0.8 s",
		"b.step * a.saved":                      "0.4 s",
		"1 - a.mfu":                             "60%",
		"a.mfu + a.saved":                       "60%",
		"a.mfu * 100":                           "40",
		"a.size * 2":                            "16.06B",
		"1 - a.step / b.step | %":               "25%",
		"a.mfu | 1%":                            "40.0%",
		"a.saved | percent":                     "20%",
		"a.step * 1000 | plain":                 "1,500",
		`my-run."RTX 4090".top-1 - 2026-run.dp`: "3",
		"../x-y/b.md#run.dp / 70b.dp":           "8",
		"a.list":                                "1, 2",
		"a.step + a.1f1b.time":                  "2 s",
		"a.1f1b.time / b.step":                  "0.25",
		"a.1f1b.time < a.step":                  "yes",
		"a.step | 0 ms":                         "1,500 ms",
		"a.run | 1 h":                           "36.0 h",
	} {
		if got, err := write(text); got != want || err != nil {
			t.Errorf("%s gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"a.dp +": "it ends", "a.dp b.dp": "expected an operator", "a.best * 2": "a.best is text, not a number", "a.dp ? 1 : 2": "not true or false",
		"a.fits ? a.typo : 1": "no a.typo", "a.fits ? yes : no": "put text in quotes", "a.step + a.room": "do not measure the same",
		"a.best == 1": "cannot be compared", "a.list == 'x'": "cannot be compared", "a.dp | .1f": "after the bar", "a.dp | 99": "after the bar", "a.dp |": "after the bar",
		"a.step | %": "is in s", "a.dp | ms": "has no unit", "a.best | upper": "takes no format", "round(a.dp)": "is not a function", `a.fits ? "x : 1`: "expected a value",
	} {
		if got, err := write(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %q, %v; want the error %q", text, got, err, want)
		}
	}
}

func TestMentions(t *testing.T) {
	for text, want := range map[string]string{
		" (a.dp+1)/b.dp | 1.5": "[a.dp b.dp]", "-a.dp": "[a.dp]", " not a.fits": "[a.fits]", " a.dp +* ": "[a.dp]", "/p.md#a.dp": "[/p.md#a.dp]",
		` "x" if a.fits`: "[a.fits]", " .Values.a.dp": "[]", " $a.dp": "[]", ` include "a.dp" .`: "[]", "- a.dp -": "[]", "< ref a.dp >": "[]",
		" if a.fits": "[]", "#each a.list": "[]", " name": "[]", " 1.5 + 2": "[]", `< ref "p.md#a.b" >`: "[]", "< ref p.md#intro >": "[]",
	} {
		if got := fmt.Sprint(citation.Mentions(text)); got != want {
			t.Errorf("{{%s}} mentions %s, want %s", text, got, want)
		}
	}
}

func FuzzWrite(f *testing.F) {
	f.Add(`not a.fits && a.1f1b.time > a.step ? "x" + min(a.dp, 2) : ../b.md#a."b" | 1%`)
	f.Fuzz(func(t *testing.T, text string) {
		citation.Mentions(text)
		if got, err := write(text); err == nil && (got == "NaN" || got == "+Inf") && !strings.Contains(text, got) {
			t.Errorf("%q gives %s", text, got)
		}
	})
}
