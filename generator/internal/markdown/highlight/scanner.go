package highlight

import "strings"

// A matcher measures the token at the start of s.rest. Size 0 means that there is none; a token with no class is plain
// text. To keep scanning linear, a matcher that looks far ahead must also consume that far.
type matcher func(s *scanner) (class string, size int)

// A rule tries a matcher at any of the given bytes.
type rule struct {
	starts string
	match  matcher
}

// A grammar has, for each byte, the matchers to try in order.
type grammar [256][]matcher

func newGrammar(rules ...rule) *grammar {
	var g grammar
	for _, r := range rules {
		for i := range len(r.starts) {
			g[r.starts[i]] = append(g[r.starts[i]], r.match)
		}
	}
	return &g
}

type scanner struct {
	done, rest string
	last       string // the token or byte before rest, blanks aside; "\n" at the start of a line
}

func (g *grammar) append(html []byte, code string) []byte {
	s := &scanner{last: "\n"}
	written := 0
	for at := 0; at < len(code); {
		class, size := "", 0
		for _, match := range g[code[at]] {
			s.done, s.rest = code[:at], code[at:]
			if class, size = match(s); size > 0 {
				break
			}
		}
		token := code[at : at+max(size, 1)]
		if size > 0 && class != "" {
			html = AppendToken(AppendEscaped(html, code[written:at]), class, token)
			written = at + size
		}
		if token != " " && token != "\t" {
			s.last = token
		}
		at += len(token)
	}
	return AppendEscaped(html, code[written:])
}

// after tells whether the byte before the token is one of these. The code starts after a newline.
func (s *scanner) after(bytes string) bool {
	before := byte('\n')
	if s.done != "" {
		before = s.done[len(s.done)-1]
	}
	return strings.IndexByte(bytes, before) >= 0
}

// follows tells whether the last token was a single one of these bytes.
func (s *scanner) follows(bytes string) bool {
	return len(s.last) == 1 && strings.Contains(bytes, s.last)
}

// beforeByte tells whether c comes next after a token of this size, blanks aside.
func (s *scanner) beforeByte(size int, c byte) bool {
	rest := strings.TrimLeft(s.rest[size:], " \t")
	return rest != "" && rest[0] == c
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	blanks  = " \t\n"
)

// wordSize measures letters, digits and the extra bytes. All that is not ASCII counts as letters.
func wordSize(text, extra string) int {
	for i := range len(text) {
		c := text[i]
		if isWord := 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80; !isWord && strings.IndexByte(extra, c) < 0 {
			return i
		}
	}
	return len(text)
}

func lineSize(text string) int {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return end
	}
	return len(text)
}

// when limits a rule to the places where a condition holds.
func when(holds func(*scanner) bool, r rule) rule {
	return rule{r.starts, func(s *scanner) (string, int) {
		if !holds(s) {
			return "", 0
		}
		return r.match(s)
	}}
}

func startsLine(s *scanner) bool { return s.last == "\n" }
func startsWord(s *scanner) bool { return s.after(blanks) }

func toLineEnd(opening, class string) rule {
	return rule{opening[:1], func(s *scanner) (string, int) {
		if !strings.HasPrefix(s.rest, opening) {
			return "", 0
		}
		return class, lineSize(s.rest)
	}}
}

// How a delimited token behaves.
const (
	escapes   = 1 << iota // a backslash escapes the next byte
	multiline             // otherwise the end of the line ends it too
)

func delimited(opening, closing, class string, flags int) rule {
	return rule{opening[:1], func(s *scanner) (string, int) {
		if !strings.HasPrefix(s.rest, opening) {
			return "", 0
		}
		for i := len(opening); i < len(s.rest); i++ {
			switch c := s.rest[i]; {
			case c == '\\' && flags&escapes != 0:
				i++
			case c == '\n' && flags&multiline == 0:
				return class, i
			case c == closing[0] && strings.HasPrefix(s.rest[i:], closing):
				return class, i + len(closing)
			}
		}
		return class, len(s.rest)
	}}
}

// asKey makes a rule's token a key when the separator follows it.
func asKey(separator byte, r rule) rule {
	return rule{r.starts, func(s *scanner) (string, int) {
		class, size := r.match(s)
		if size > 0 && s.beforeByte(size, separator) {
			return "nt", size
		}
		return class, size
	}}
}

// number takes digits with any prefix, suffix and exponent, and the extra bytes.
func number(extra string) rule {
	extra += "."
	return rule{digits, func(s *scanner) (string, int) {
		size := wordSize(s.rest, extra)
		if size+1 < len(s.rest) && s.rest[size-1]|0x20 == 'e' && (s.rest[size] == '-' || s.rest[size] == '+') {
			size += 1 + wordSize(s.rest[size+1:], "")
		}
		return "m", size
	}}
}

// A vocabulary lists words, between spaces, by class.
type vocabulary map[string]string

func (v vocabulary) classes() map[string]string {
	classes := map[string]string{}
	for class, words := range v {
		for word := range strings.FieldsSeq(words) {
			classes[word] = class
		}
	}
	return classes
}

// names classes identifiers: by the vocabulary, by the keyword that defines them, or as calls.
func names(v vocabulary) rule {
	classes := v.classes()
	return rule{letters, func(s *scanner) (string, int) {
		size := wordSize(s.rest, "")
		switch class := classes[s.rest[:size]]; {
		case class != "" && !s.after("."):
			return class, size
		case s.last == "class" || s.last == "struct" || s.last == "type":
			return "nc", size
		case strings.HasPrefix(s.rest[size:], "("):
			return "nf", size
		}
		return "", size
	}}
}
