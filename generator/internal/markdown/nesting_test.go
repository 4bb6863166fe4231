package markdown

import (
	"math/rand"
	"strings"
	"testing"
)

func TestTagSoupStaysInItsLayout(t *testing.T) {
	pieces := []string{"\n", "\n\n", "\n\n", "text", "\n- ", "\n> ", "\n> [!NOTE]\n> ", "\n# ", "*", "[", "](a)", "\n\n|a|\n|-|\n|", "\n```plan\n```\n", "[^a]", "\n[^a]: "}
	for name := range strings.FieldsSeq("div div p span a b h2 ul li dl dd table tr td caption colgroup col details summary ruby rt pre") {
		pieces = append(pieces, "<"+name+">", "<"+name+">", "</"+name+">")
	}
	random := rand.New(rand.NewSource(1))
	for range 5000 {
		var source strings.Builder
		for range 2 + random.Intn(20) {
			source.WriteString(pieces[random.Intn(len(pieces))])
		}
		if checkPage(t, source.String()); t.Failed() {
			return
		}
	}
}
