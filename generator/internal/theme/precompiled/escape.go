package precompiled

import (
	"fmt"
	"html/template"
	"reflect"
	"strconv"
	"strings"
	"text/template/parse"
)

// printing writes a value through the functions that html/template added to its pipeline.
func printing(value expression, escapers []*parse.CommandNode) step {
	var names []string
	for _, escaper := range escapers {
		name, isAdded := strings.CutPrefix(escaper.String(), "_html_template_")
		require(isAdded)
		names = append(names, name)
	}
	chain := strings.Join(names, " ")
	if value.typ == reflect.TypeFor[template.HTML]() && chain == "htmlescaper" {
		return func(s *state, dot reflect.Value) { s.out = append(s.out, value.eval(s, dot).String()...) }
	}
	escape, text := chains[chain], textOf(value)
	require(escape != nil)
	return func(s *state, dot reflect.Value) { s.out = escape(s.out, text(value.eval(s, dot))) }
}

// textOf supports plain text and whole numbers. The types of html/template have their own rules, and a method may print differently.
func textOf(value expression) func(reflect.Value) string {
	require(value.typ != nil && value.typ.PkgPath() != "html/template" && reflect.PointerTo(value.typ).NumMethod() == 0)
	if value.kind() == reflect.Int {
		return func(number reflect.Value) string { return strconv.FormatInt(number.Int(), 10) }
	}
	require(value.kind() == reflect.String)
	return reflect.Value.String
}

// chains has the equivalent of each supported series of escapers.
var chains = map[string]func(out []byte, text string) []byte{
	"htmlescaper":            inHTML.append,
	"attrescaper":            inHTML.append,
	"rcdataescaper":          inHTML.append,
	"urlescaper attrescaper": inQuery.append,
	"urlfilter urlnormalizer attrescaper": func(out []byte, url string) []byte {
		scheme, _, found := strings.Cut(url, ":")
		require(!found || scheme == "https" || scheme == "http" || strings.Contains(scheme, "/"))
		// A percent sign stays only where it starts an escape.
		for {
			before, after, found := strings.Cut(url, "%")
			if out = inURL.append(out, before); !found {
				return out
			}
			require(len(after) >= 2 && strings.Trim(after[:2], "0123456789abcdefABCDEF") == "")
			out, url = append(out, '%'), after
		}
	},
}

// A table has the replacement for each byte, or "" to keep it.
type table [256]string

var (
	inHTML  = &table{0: "\uFFFD", '"': "&#34;", '&': "&amp;", '\'': "&#39;", '+': "&#43;", '<': "&lt;", '>': "&gt;"}
	inQuery = percentEncoding("")
	inURL   = percentEncoding("!#$&*+,/:;=?@[]")
)

// percentEncoding gives the table for a URL in an attribute, which keeps the reserved characters that are listed.
func percentEncoding(reserved string) *table {
	t := *inHTML
	for c := range t {
		isPlain := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !isPlain && strings.IndexByte("-._~"+reserved, byte(c)) < 0 {
			t[c] = fmt.Sprintf("%%%02x", c)
		}
	}
	return &t
}

func (t *table) append(out []byte, text string) []byte {
	written := 0
	for i := range len(text) {
		if replacement := t[text[i]]; replacement != "" {
			out = append(append(out, text[written:i]...), replacement...)
			written = i + 1
		}
	}
	return append(out, text[written:]...)
}
