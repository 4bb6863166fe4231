package formula

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a name or a constant, with the text after it. Where there is neither, both are empty.
type token struct {
	name     string
	constant any
	rest     string
}

var (
	leadingNumber = regexp.MustCompile(`^(\d[\d_]*\.?\d*|\.\d+)([eE][+-]?\d+)?`)
	// An id may start with a number, as in 2026-run.dp.
	continuesID = regexp.MustCompile(`^(-[\pL\pN_]+)+\.[\pL_"']`)
)

func isWordLetter(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M) }

// leadingPage gives the path to a Markdown file, and the "#" after it, that text starts with.
func leadingPage(text string) string {
	end := strings.IndexAny(text, " \t\"'()+*,?:|<>=!#")
	if end < 0 || text[end] != '#' {
		return ""
	}
	if extension := strings.ToLower(path.Ext(text[:end])); extension != ".md" && extension != ".markdown" {
		return ""
	}
	return text[:end+1]
}

func cutToken(text string, inline bool) token {
	if page := leadingPage(text); inline && page != "" {
		name, rest := cutDotted(text[len(page):])
		return token{name: page + name, rest: rest}
	}
	if digits := leadingNumber.FindString(text); digits != "" {
		rest := text[len(digits):]
		next, _ := utf8.DecodeRuneInString(rest)
		isName := isWordLetter(next) || next == '.' || inline && !strings.Contains(digits, ".") && continuesID.MatchString(rest)
		if number, err := strconv.ParseFloat(digits, 64); err == nil && !isName {
			return token{constant: number, rest: rest}
		}
	}
	if !inline {
		rest := strings.TrimLeftFunc(text, func(r rune) bool { return isWordLetter(r) || r == '.' })
		return token{name: text[:len(text)-len(rest)], rest: rest}
	}
	if quoted, rest, ok := cutQuoted(text); ok && !strings.HasPrefix(rest, ".") {
		return token{constant: quoted, rest: rest}
	}
	name, rest := cutDotted(text)
	if name == "true" || name == "false" {
		return token{constant: name == "true", rest: rest}
	}
	return token{name: name, rest: rest}
}

// cutDotted takes a name such as my-run."RTX 4090".best, and gives it without its quotes.
func cutDotted(text string) (name, rest string) {
	var parts []string
	for rest = text; ; {
		part, after, quoted := cutQuoted(text)
		if !quoted {
			after = strings.TrimLeftFunc(text, func(r rune) bool { return isWordLetter(r) || r == '-' })
			part = text[:len(text)-len(after)]
		}
		if part == "" {
			return strings.Join(parts, "."), rest
		}
		parts, rest = append(parts, part), after
		if !strings.HasPrefix(rest, ".") {
			return strings.Join(parts, "."), rest
		}
		text = rest[1:]
	}
}

func cutQuoted(text string) (quoted, rest string, ok bool) {
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}} {
		if inside, opens := strings.CutPrefix(text, quotes[0]); opens {
			return strings.Cut(inside, quotes[1])
		}
	}
	return "", text, false
}

// InlineNames lists the names in text that may be an inline value, even if it does not parse.
// A name after "." or "$" belongs to some template language, and is left out.
func InlineNames(text string) (names []string) {
	for previous := ' '; text != ""; {
		first, size := utf8.DecodeRuneInString(text)
		next := token{rest: text}
		if first != '-' {
			next = cutToken(text, true)
		}
		if len(next.rest) == len(text) {
			previous, text = first, text[size:]
			continue
		}
		if next.name != "" && previous != '.' && previous != '$' {
			names = append(names, next.name)
		}
		previous, text = ' ', next.rest
	}
	return names
}

// CutFormat cuts an inline value at the bar that its format follows, which is not one of "||"
// and not inside quotes.
func CutFormat(text string) (expression, format string, found bool) {
	for rest := text; rest != ""; {
		_, after, quoted := cutQuoted(rest)
		switch {
		case quoted:
			rest = after
		case strings.HasPrefix(rest, "||"):
			rest = rest[2:]
		case rest[0] == '|':
			return text[:len(text)-len(rest)], rest[1:], true
		default:
			rest = rest[1:]
		}
	}
	return text, "", false
}
