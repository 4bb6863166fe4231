package precompiled

import (
	"html/template"
	"io"
	"strings"
	"testing"
)

type (
	kind  string
	level int
	item  struct {
		Text   string
		Number int
	}
	data struct {
		*item
		Kind   kind
		Level  level
		Flag   bool
		Markup template.HTML
		URL    template.URL
		Items  []item
		Other  *item
		Any    map[string]any
	}
)

func (level) String() string  { return "high" }
func (d *data) Twice() string { return d.Text + d.Text }

func sample(text string, number int) *data {
	d := &data{item: &item{text, number}, Kind: kind(text), Flag: number%2 == 0, Markup: template.HTML(text)}
	for i := range number % 4 {
		d.Items, d.Other = append(d.Items, item{text, i}), d.item
	}
	return d
}

func parsed(t testing.TB, text string) *template.Template {
	set, err := template.New("top").Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	_ = set.Execute(io.Discard, sample("", 1)) // some fail on purpose
	return set
}

var supported = []string{
	`<title>{{.Text}}</title><p title="{{.Kind}}" lang='{{.Number}}'>{{.Twice}} {{.Markup}}<!-- dropped --></p>`,
	`<a href="{{.Text}}">`,
	`<a href="#{{.Text}}"><a href="/a?b={{.Text}}"><meta name="description" content="{{.Text}}">`,
	`{{or .Text "none"}} {{and .Text .Twice}} {{if or .Flag .Items .Other}}a{{else if not .Text}}b{{else}}c{{end}}`,
	`{{if and (eq .Kind "a") (ne .Number 1)}}yes{{end}}{{with .Other}}{{.Text}}{{$.Kind}}{{else}}{{.Number}}{{end}}`,
	`{{range $i, $item := .Items}}{{$i}}{{range $item := $.Items}}{{$item.Number}}{{end}}{{$item.Number}}{{.Text}}{{end}}`,
	`{{define "part"}}<b>{{$.Text}}</b>{{end}}{{range .Items}}{{template "part" .}}{{$.Number}}{{end}}`,
	`before {{.Other.Text}}`,
}

func FuzzOutputIsThatOfHTMLTemplate(f *testing.F) {
	for c := range 256 {
		f.Add("a"+string([]byte{byte(c)})+"b", c)
	}
	for i, text := range []string{"", "a", "javascript:x()", "JavaScript:/x", "https://a/b?c=d&e=+", "mailto:a", "a/b:c", "%", "%4", "%41%zz", "%e9%41", "ü日本\ufdd0"} {
		f.Add(text, i)
	}
	var sets []*template.Template
	var compiled []*Template[*data]
	for _, text := range supported {
		set := parsed(f, text)
		sets, compiled = append(sets, set), append(compiled, Compile[*data](set, "top"))
		if _, ok := compiled[len(compiled)-1].Append(nil, sample("https://a/b%20c", 1)); !ok {
			f.Fatalf("%s is not supported", text)
		}
	}
	f.Fuzz(func(t *testing.T, text string, number int) {
		for i, set := range sets {
			var want strings.Builder
			err := set.Execute(&want, sample(text, number))
			got, ok := compiled[i].Append([]byte("|"), sample(text, number))
			if ok && (err != nil || string(got) != "|"+want.String()) || !ok && string(got) != "|" {
				t.Errorf("%s\ngives %q (%v)\nwant  %q (%v)", supported[i], got, ok, &want, err)
			}
		}
	})
}

func TestTheRestIsLeftToHTMLTemplate(t *testing.T) {
	for _, text := range []string{
		`<script>{{.Text}}</script>`, `<p style="color: {{.Text}}">`, `<p title={{.Text}}>`, `<p title="{{.Markup}}">`, `<a href="{{.URL}}">`,
		`{{.Level}}`, `{{.Flag}}`, `{{.Any.key}}`, `{{.Missing}}`, `{{.item}}`, `{{.Text | len}}`, `{{.Text | html}}`, `{{printf "%q" .Text}}`,
		`{{$x := .Text}}{{$x}}`, `{{or .Text .Number}}`, `{{if eq .Text 1}}{{end}}`, `{{if eq .Number 1.0}}{{end}}`, `{{.Twice 1}}`,
		`{{range .Items}}{{break}}{{end}}`, `{{range .Items}}{{else}}none{{end}}`, `{{range .Any}}{{end}}`,
		`{{if .Flag}}{{template "top" .}}{{end}}`, `{{define "part"}}{{.}}{{end}}<p title="{{template "part" .Text}}">`,
	} {
		if Compile[*data](parsed(t, text), "top") != nil {
			t.Errorf("%s was compiled", text)
		}
	}
	if Compile[*data](template.Must(template.New("top").Parse(`{{.Text}}`)), "top") != nil {
		t.Error("a template was compiled before it had its escaping")
	}
}
