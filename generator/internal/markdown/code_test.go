package markdown

import (
	"strings"
	"testing"
)

func TestAFenceThatItsEngineDisownsIsCode(t *testing.T) {
	options := Options{Directives: []string{"profile"}, FirstLine: 1, IsCode: func(_, body string) bool { return !strings.Contains(body, "data =") }}
	d := Parse([]byte("```profile\nexport A=1\n```\n\n```profiles\nb\n```\n\n```profile\ndata = 'a'\n```\n\n```profiles\ndata = 'a'\n```\n"), options)
	body := d.Render(nil)
	if fences := d.Fences(); len(fences) != 1 || fences[0].Line != 9 || !strings.Contains(assemble(d, body), "A=1") {
		t.Errorf("the directives are %v in %s", fences, assemble(d, body))
	}
	if len(body.Problems) != 1 || body.Problems[0].Line != 13 {
		t.Errorf("only the misspelled directive should be warned of: %v", body.Problems)
	}
}
