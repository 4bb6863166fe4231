package param

import (
	"strings"
	"unicode/utf8"
)

// A keyToken is a word or string of a TOML text that stands where a key does.
type keyToken struct {
	name         string
	line, column int
}

// scanKeys finds the places of keys, which the TOML parser does not tell.
// It also gives the line, if any, on which nesting passes maxNesting.
func scanKeys(text string, line int) (keys []keyToken, tooDeep int) {
	depth, dots, column, header := 0, 0, 1, false
	for blankSoFar := true; text != ""; {
		size := tokenSize(text)
		token, rest := text[:size], text[size:]
		switch first := token[0]; {
		case first == '[' || first == '{':
			header = header || first == '[' && depth == 0 && blankSoFar
			depth++
		case first == ']' || first == '}':
			depth--
		case first == '.':
			dots++
		case first == '\n':
			header, dots = false, 0
		case first == ',' || first == '=':
			dots = 0
		case first == '"' || first == '\'' || isBare(rune(first)):
			if after := strings.TrimLeft(rest, " \t"); strings.HasPrefix(after, "=") || header && strings.HasPrefix(after, "]") {
				keys = append(keys, keyToken{strings.Trim(token, `"'`), line, column})
			}
		}
		if depth > maxNesting || dots > 8*maxNesting {
			return nil, line
		}
		blankSoFar = token == "\n" || blankSoFar && (token == " " || token == "\t")
		if last := strings.LastIndexByte(token, '\n'); last >= 0 {
			line, column, token = line+strings.Count(token, "\n"), 1, token[last+1:]
		}
		column += utf8.RuneCountInString(token)
		text = rest
	}
	return keys, 0
}

// tokenSize measures the comment, string, bare word or single character that text starts with.
func tokenSize(text string) int {
	end := func(found int) int {
		if found < 0 {
			return len(text)
		}
		return found
	}
	switch first := text[0]; {
	case first == '#':
		return end(strings.IndexByte(text, '\n'))
	case isBare(rune(first)):
		return end(strings.IndexFunc(text, func(r rune) bool { return !isBare(r) }))
	case first != '"' && first != '\'':
		_, size := utf8.DecodeRuneInString(text)
		return size
	}
	closer := text[:1]
	if strings.HasPrefix(text, strings.Repeat(closer, 3)) {
		closer = text[:3]
	}
	for i := len(closer); i < len(text); i++ {
		switch {
		case text[i] == '\\' && closer[0] == '"':
			i++
		case strings.HasPrefix(text[i:], closer):
			return i + len(closer)
		case text[i] == '\n' && len(closer) == 1:
			return i
		}
	}
	return len(text)
}
