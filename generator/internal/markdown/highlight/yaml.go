package highlight

import "strings"

// YAML's text needs no quotes, so a scalar is taken whole, and an apostrophe in it opens nothing.
var yaml = newGrammar(
	when(startsWord, hashComment),
	asKey(':', doubleQuoted), asKey(':', delimited("'", "'", "s", 0)),
	when(func(s *scanner) bool { return s.follows(":-") }, rule{"|>", blockScalar}),
	rule{"&*!", func(s *scanner) (string, int) { return "nv", 1 + wordSize(s.rest[1:], "!-.:/") }},
	rule{letters + digits + "-+./~$(<=" + utf8Starts(), plainScalar},
)

var yamlConstants = vocabulary{"kc": "true false null True False Null TRUE FALSE NULL ~"}.classes()

func utf8Starts() string {
	var starts []byte
	for c := byte(0xc2); c <= 0xf4; c++ {
		starts = append(starts, c)
	}
	return string(starts)
}

func plainScalar(s *scanner) (string, int) {
	endsWord := func(i int) bool { return i == len(s.rest) || s.rest[i] <= ' ' }
	if s.rest[0] == '-' && endsWord(1) { // an item of a list
		return "", 0
	}
	inBrackets := s.follows("[{,")
	size := 1
	for ; size < len(s.rest); size++ {
		c := s.rest[size]
		if c == ':' && endsWord(size+1) {
			return "nt", size
		}
		if c == '\n' || c == '#' && s.rest[size-1] == ' ' || inBrackets && strings.IndexByte(",]}", c) >= 0 {
			break
		}
		// A value in {a: 1, b: 2} does not follow a bracket, but is as short as this.
		if (c == ',' || c == '}') && wordSize(s.rest[:min(size, maxFlowValue)], "-+.") == size {
			break
		}
	}
	text := strings.TrimRight(s.rest[:size], " ")
	if isNumber := strings.Trim(text, digits+"-+._e") == "" && strings.ContainsAny(text, digits); isNumber {
		return "m", len(text)
	}
	return yamlConstants[text], len(text)
}

const maxFlowValue = 32

// blockScalar takes | or > with the lines below that are indented further than its own.
func blockScalar(s *scanner) (string, int) {
	size := 1 + wordSize(s.rest[1:], "-+")
	if !s.beforeByte(size, '\n') {
		return "", 0
	}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	line := s.done[strings.LastIndexByte(s.done, '\n')+1:]
	own := indent(line)
	if s.last == ":" { // the key of "- run: |" starts after the dash
		own = len(line) - len(strings.TrimLeft(line, " -"))
	}
	size = lineSize(s.rest)
	for line := range strings.Lines(s.rest[size+1:]) {
		if strings.TrimSpace(line) != "" && indent(line) <= own {
			break
		}
		size += 1 + lineSize(line)
	}
	return "s", size
}
