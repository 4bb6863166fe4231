package highlight

import "strings"

var shell = newGrammar(
	when(startsWord, hashComment),
	rule{`\`, func(s *scanner) (string, int) { return "", min(2, len(s.rest)) }},
	delimited(`"`, `"`, "s", escapes|multiline), delimited("'", "'", "s", multiline), delimited("$'", "'", "s", escapes),
	delimited("${", "}", "nv", 0),
	rule{"$", shellVariable},
	rule{"<", hereDocument},
	rule{letters + digits + "-./", shellWord},
)

var shellWords = vocabulary{
	"k":  "case do done elif else esac fi for function if select then time until while",
	"nb": "alias cd declare echo eval exec exit export local printf read return set shift source test trap ulimit unset wait",
}.classes()

func shellVariable(s *scanner) (string, int) {
	if len(s.rest) > 1 && strings.IndexByte("#?@*!$", s.rest[1]) >= 0 {
		return "nv", 2
	}
	if size := wordSize(s.rest[1:], ""); size > 0 {
		return "nv", 1 + size
	}
	return "", 0
}

func shellWord(s *scanner) (string, int) {
	size := wordSize(s.rest, "-./:+@%")
	word := s.rest[:size]
	startsCommand := s.follows("\n;|&({") || shellWords[s.last] == "k"
	switch {
	case word[0] == '-':
		return "na", size
	case strings.HasPrefix(s.rest[size:], "=") && wordSize(word, "") == size:
		return "nv", size
	case strings.Trim(word, digits) == "":
		return "m", size
	case startsCommand:
		return shellWords[word], size
	}
	return "", size
}

// hereDocument takes everything from <<END to the line that says END.
func hereDocument(s *scanner) (string, int) {
	rest, ok := strings.CutPrefix(s.rest, "<<")
	if !ok || s.after("<") {
		return "", 0
	}
	rest = strings.TrimLeft(rest, `- '"`)
	name := rest[:wordSize(rest, "")]
	if name == "" || name[0] < 'A' || name[0] > 'Z' { // $((1 << n)) is a shift
		return "", 0
	}
	size := 0
	for line := range strings.Lines(s.rest) {
		if strings.TrimSpace(line) == name {
			return "s", size + lineSize(line)
		}
		size += len(line)
	}
	return "s", size
}
