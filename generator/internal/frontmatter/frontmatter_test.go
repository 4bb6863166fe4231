package frontmatter

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/shardbook/shardbook/analyses/textfile"
)

var spellings = []string{
	"+++\ntitle = \"ZeRO: stage 3\"\ndate = 2024-03-15\ntags = [\"a\", \"b c\"]\nweight = 5\ndraft = true\n+++\nText\n",
	"\ufeff+++ \r\nTitle: “ZeRO: stage 3”\r\nDATE = 15/03/2024\r\ntags = \"a, b c, A\"\r\nweight = \"5\"\r\ndraft = True\r\n+++\r\nText\r\n",
	"---\ntitle: ZeRO: stage 3\ndate: March 15th, 2024\ntags: [a, b c]\nweight: '5'\ndraft: yes\n---\nText\n",
	"---\nTitle:“ZeRO: stage 3”\ndate: 2024-03-15 # comment\ntags: [“a”, “b c”]\nweight = 5.0\ndraft: \"true\"\n...\nText\n",
	"---\ntitle = \"ZeRO: stage 3\"\ndate = 20240315\ntags = [a, b c]\nweight = 5\ndraft = 1\n---\nText\n",
	"\n---\n\n# comment\ntitle: >\n  ZeRO:\n  stage 3\ndate: 15.3.2024\ntags:\n\t- a\n\t- b c\nweight: 5\ndraft: on\ndescription:\n---\nText\n",
	"<!-- Copyright\n\n2024 --> <!-- lint: off -->\n\n+++\ntitle = 'ZeRO: stage 3'\ndate = 2024-03-15\ntags = ['a', 'b c']\nweight = 5\ndraft = true\n+++\nText\n",
	"----\ntitle: ZeRO: stage 3\ndate: 2024-03-15\ntags: a, b c\nweight: 5\ndraft: true\n-----\nText\n",
	"---toml\ntitle = 'ZeRO: stage 3'\ndate = 2024-03-15\ntags = ['a', 'b c']\nweight = 5\ndraft = true\n---\nText\n",
	"{\n\t\"title\": \"ZeRO: stage 3\",\n\n\"date\": \"2024-03-15\",\n\"tags\": [\"a\", \"b c\"], \"weight\": 5, \"draft\":true\n}\nText\n",
	"---\n{\"title\":\"ZeRO: stage 3\",\"date\":\"2024-03-15\",\"tags\":[\"a\",\"b c\"],\"weight\":5,\"draft\":true}\n---\nText\n",
}

func TestSpellingsOfOnePage(t *testing.T) {
	want := Meta{Title: "ZeRO: stage 3", Date: time.Date(2024, 3, 15, 0, 0, 0, 0, time.UTC), Tags: []string{"a", "b c"}, Weight: 5, HasWeight: true, Draft: true}
	for _, source := range spellings {
		meta, body, line, problems := Split(textfile.Decode([]byte(source)))
		if !reflect.DeepEqual(meta, want) || string(body) != "Text\n" || line != strings.Count(source, "\n") || problems != nil {
			t.Errorf("%q: %+v, body %q on line %d, %v", source, meta, body, line, problems)
		}
	}
}

func TestYAMLTitlesStayAsTyped(t *testing.T) {
	for _, title := range []string{"1.10", "[WIP] Plan", "[WIP]", "Incident #12", `"Fast" is not enough`, "@home", "`tp` at 50%", "no", "{b}", "*Very* fast", "!important", "a: b: c", "&c", "Why:"} {
		if meta, _, _, problems := Split([]byte("---\ntitle: " + title + "\n---\n")); meta.Title != title || problems != nil {
			t.Errorf("%q became %q: %v", title, meta.Title, problems)
		}
	}
}

func TestOtherKeysAreKept(t *testing.T) {
	want := Meta{Aliases: []string{"/old"}, AliasLine: 2, Params: map[string]any{"Team": map[string]any{"size": 3, "since": "2024-01-02", "on": []any{true}}}}
	for _, source := range []string{
		"+++\naliases = \"/old\"\n[Team]\nsize = 3\nsince = 2024-01-02\non = [true]\n+++",
		"---\naliases: /old\nTeam:\n  size: 3\n  since: 2024-01-02\n  on: [true]\n---",
	} {
		if meta, _, _, problems := Split([]byte(source)); !reflect.DeepEqual(meta, want) || problems != nil {
			t.Errorf("%q: %+v, %v", source, meta, problems)
		}
	}
}

func TestPagesWithoutFrontMatter(t *testing.T) {
	for _, source := range []string{
		"", "Text\n+++\n", "---", "---\n\nText\n", "---\nText\n---\n", "----\ntitle: a\n----\n", "---\n# Heading\n\nText\n\n---\n",
		"---\n\nNote: this is prose.\n\n---\n", "---\nNote: prose\n", "---\nhttps://example.org\n---\n", "---\n- a\n- b\n---\n",
		"<!-- c -->\n---\nNote: prose\n---\n", "{\"rank\": 0}\n", "{{ a.b }} is it\n", "Write:\n\n```toml\n+++\ndraft = true\n+++\n```\n", "Write:\n\n    draft: true\n",
		"Draft: yes, we should write one.\n", "`draft = true` hides a page.\n", "----\n\nText\n\n```yaml\ndraft: true\n```\n\n----\n", "<pre>\ndraft: true\n</pre>\n",
	} {
		if meta, body, line, problems := Split([]byte(source)); !reflect.DeepEqual(meta, Meta{}) || string(body) != source || line != 1 || problems != nil {
			t.Errorf("%q: %+v, body %q on line %d, %v", source, meta, body, line, problems)
		}
	}
}

func TestProblems(t *testing.T) {
	for _, c := range []struct {
		source, want string
		line         int
		draft        bool
	}{
		{"+++\ndraft = true\n\nText\n", "error: the front matter is never closed", 1, true},
		{"---\ntitle: A\n\nText\n", "error: the front matter is never closed", 1, false},
		{"+++\ndraft = true\ntitle = \"A\n+++\n", "error: invalid TOML", 3, true},
		{"---\nDraft: true # yet\ntags: [a\n---\n", "error: invalid YAML", 3, true},
		{"---\ntitle: A\nprose\nweight: 1\n---\n", "error: invalid YAML", 3, false},
		{"+++\ndraft = true\ndate = \"01/02/2024\"\n+++\n", "2024-01-02 for 2 January or 2024-02-01 for 1 February", 3, true},
		{"---\ndate: 2023-02-29\n---\n", "error: date \"2023-02-29\" is not a date", 2, false},
		{"---\ndraft: maybe\n---\n", "error: draft must be true or false", 2, true},
		{"---\ndraft: true\nDraft: false\n---\n", "error: draft is already set on line 2", 3, true},
		{"+++\nweight = 1.5\n+++\n", "error: weight must be a whole number", 2, false},
		{"+++\ntitle = [\"a\"]\n+++\n", "error: title must be text", 2, false},
		{"+++\ntags = [[\"a\"]]\n+++\n", "error: tags must be a list of text", 2, false},
		{"+++\ndarft = true\n+++\n", `warning: "darft" does not keep a page unpublished; did you mean "draft"?`, 2, false},
		{"---\ndrafts: true\n---\n", "warning", 2, false},
		{"+++\n[params]\ndraft = true\n+++\n", `warning: "draft" is inside "params"`, 2, false},
		{"---\npublished: false\n---\n", `warning: "published" does not keep`, 2, false},
		{"# Title\n\n---\ndraft: true\n---\n", "warning: this line is not in the front matter", 4, false},
		{"draft = true\n\nText\n", "warning: this line is not in the front matter", 1, false},
		{"<!-- draft: true -->\nText\n", "warning: this line is not in the front matter", 1, false},
		{"---\ntitle: A\n---\n+++\ndraft = true\n+++\n", "warning: this line is not in the front matter", 5, false},
		{"++++\ndraft = true\n\nText\n", "error: the front matter is never closed", 1, true},
		{"{\"title\": \"A\" \"weight\": 1, \"draft\": true}\n\nText\n", "error: invalid", 1, true},
		{"---\na: &a [*a, *a]\n---\n", "error", 2, false},
		{"+++\n" + strings.Repeat("# comment\n", maxSize/10+1) + "+++\n", "error: the front matter is longer", 1, false},
	} {
		meta, _, _, problems := Split([]byte(c.source))
		if len(problems) != 1 || !strings.Contains(problems[0].Printed(), c.want) || problems[0].Line != c.line || meta.Draft != c.draft {
			t.Errorf("%.60q: draft %t, %#v", c.source, meta.Draft, problems)
		}
	}
}

func TestDates(t *testing.T) {
	for want, texts := range map[string][]string{
		"2024-03-15T00:00:00Z":      {"2024/3/15", "2024.03.15", "03/15/2024", "15-03-2024", "15 Mar 2024", "Friday, 15th of March 2024", "2024年3月15日", "15-Mar-2024"},
		"2024-02-01T00:00:00Z":      {"01.02.2024"},
		"2024-05-05T00:00:00Z":      {"5/5/2024"},
		"2024-03-15T14:30:00Z":      {"2024-03-15T14:30:00Z", "2024-03-15 14:30", "March 15, 2024 at 2:30 PM", "Fri, 15 Mar 2024 14:30:00 GMT", "2024-03-15T14:30:00.123"},
		"2024-03-15T00:30:00-03:30": {"2024-03-15T00:30:00-03:30", "2024-03-15 12:30am -0330"},
		"":                          {"soon", "2024", "1/2/24", "13/13/2024", "2024-03-15 25:00", "March 2024", "2024-03-15 or so"},
	} {
		for _, text := range texts {
			date, err := parseDate(text)
			if got := date.Format(time.RFC3339); (err != nil) != (want == "") || err == nil && got != want {
				t.Errorf("%q: got %s, %v; want %q", text, got, err, want)
			}
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, source := range spellings {
		f.Add([]byte(source))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		source := textfile.Decode(raw)
		_, body, line, problems := Split(source)
		head, isSuffix := strings.CutSuffix(string(source), string(body))
		if !isSuffix || len(body) > 0 && line != 1+strings.Count(head, "\n") {
			t.Errorf("body %q on line %d", body, line)
		}
		for _, problem := range problems {
			if problem.Line < 1 {
				t.Errorf("no line: %v", problem)
			}
		}
	})
}
