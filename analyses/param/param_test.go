package param_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/param"
)

var schema = param.Schema{
	{Name: "n", Kind: param.Int, Range: param.Between(1, 1e6)},
	{Name: "f", Kind: param.Float},
	{Name: "b", Kind: param.Bool},
	{Name: "s", Kind: param.Text},
	{Name: "c", Kind: param.TextList, Choices: []string{"1f1b", "dualpipe_v"}},
	{Name: "l", Kind: param.TextList},
	{Name: "m", Kind: param.Map},
	{Name: "p", Kind: param.Paths},
}

// read gives the checked parameters as TOML, or else the first problem.
func read(text string) string {
	raw, problems := param.ParseTOML(text, 10)
	if problems == nil {
		var set param.Set
		if set, problems = schema.Decode("test", raw); problems == nil {
			return strings.TrimSpace(set.Table().TOML())
		}
	}
	return raw.Locate(problems, 9).In("x")[0].Printed()
}

func TestSlipsWithOneMeaningAreRead(t *testing.T) {
	for typed, want := range map[string]string{
		`n: 4`:                           `n = 4`,
		"n:4 # four\r\nb: True\r\n":      "n = 4\nb = true",
		`n = "4"`:                        `n = 4`,
		`n = 16,384`:                     `n = 16384`,
		`n = 1e3`:                        `n = 1000`,
		`n = 08`:                         `n = 8`,
		"n\u00a0=\u00a04":                `n = 4`,
		`f = 0,5`:                        `f = 0.5`,
		`f = .5`:                         `f = 0.5`,
		`f = 1,024.5`:                    `f = 1024.5`,
		`b = yes`:                        `b = true`,
		`s = “a: b”`:                     `s = "a: b"`,
		`s = "it’s “kept”"`:              `s = "it’s “kept”"`,
		`s = plain words # note`:         `s = "plain words"`,
		`s = 2026-01-02`:                 `s = "2026-01-02"`,
		`c = "1F1B"`:                     `c = ["1f1b"]`,
		`c = 1f1b, DualPipe-V`:           `c = ["1f1b", "dualpipe_v"]`,
		`c = [1f1b, dualpipe_v, 1f1b]`:   `c = ["1f1b", "dualpipe_v"]`,
		`l = "a, b"`:                     `l = ["a, b"]`,
		"[m]\nz = 1\n\"a b\" = 2\ny.k=3": `m = { z = 1, "a b" = 2, y = { k = 3 } }`,
		`p = { new = "b", old = ["a"] }`: `p = { new = "b", old = ["a"] }`,
	} {
		if got := read(typed); got != want {
			t.Errorf("%q gave %q, want %q", typed, got, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for typed, want := range map[string]string{
		"\n  nn = 1":                      `x:11:3: error: unknown key "nn" in test; did you mean "n"?`,
		"s = '''\nn = 1\n'''\nn = 0":      `x:13:1: error: n must be at least 1, not 0`,
		"m = { n = 1 } # n = 2\nn = 1.5":  `x:11:1: error: n must be a whole number, not 1.5`,
		"n = 9223372036854775807":         `x:10:1: error: n must be at most 1000000`,
		"f = nan":                         `x:10:1: error: f must be a finite number`,
		"f = 1,024":                       `x:10:1: error: f must be a finite number, written like 1024 or 0.5, not "1,024"`,
		"n = 4 8":                         `x:10:1: error: n must be a whole number, not "4 8"`,
		"p = []":                          `x:10:1: error: p names no file`,
		"n = 1\ns = \"open\nb = true":     `x:11:`,
		"n = 1\nn = 2":                    `x:11:`,
		"n =\nb = true":                   `x:10:`,
		"m = " + strings.Repeat("[", 1e5): `x:10:1: error: values are nested more than 32 deep`,
	} {
		if got := read(typed); !strings.HasPrefix(got, want) {
			t.Errorf("%.50q gave %q, want %q", typed, got, want)
		}
	}
}

// Whatever parses must survive being written as TOML, as "copy as directive" does, and as JSON.
func FuzzParseTOML(f *testing.F) {
	for _, text := range []string{"n: 4\nc = [1f1b]", "[m]\na.b = { c = [1, 'x', {d = 2.5}] }", "s = “x”\n[[t]]\nu = 2026-01-02T03:04:05Z"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		param.ParseValue(&schema[len(text)%len(schema)], text)
		table, problems := param.ParseTOML(text, 1)
		if problems != nil {
			return
		}
		_, _ = schema.Decode("test", table) // it must only not panic
		again, problems := param.ParseTOML(table.TOML(), 1)
		if problems != nil && strings.Contains(problems.Error(), "nested") {
			return // dotted keys nest without brackets
		}
		want := strings.ReplaceAll(table.TOML(), "-0", "0")
		if got := strings.ReplaceAll(again.TOML(), "-0", "0"); problems != nil || got != want {
			t.Fatalf("%q came back as %q (%v)", want, got, problems)
		}
		if encoded, err := json.Marshal(table); err == nil {
			if err := json.Unmarshal(encoded, &again); err != nil || len(again) != len(table) {
				t.Fatalf("%s came back as %v (%v)", encoded, again, err)
			}
		}
	})
}
