package search

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The theme's search/tokenize.ts applies the same rules to queries; TestTheThemeFindsTheSameTerms compares the two.

// maxTerm is how many characters of a word count.
const maxTerm = 48

// A tokenizer finds terms. It keeps its buffers between texts.
type tokenizer struct {
	folded, pair []byte
	folds        map[rune]string
}

// tokenize calls found, with bytes that it may not keep, for:
//   - each word, where a number keeps its decimal points;
//   - each pair, however it is spaced or quoted, as =key=value, which sorts apart from the words;
//   - each two or three words that hyphens or underscores join, as -allreduce, unless a digit starts them;
//   - in scripts without spaces, each character with the one after it, if there is one.
func (t *tokenizer) tokenize(text string, found func(term []byte)) {
	folded := t.fold(text)
	keyStart, keyEnd := 0, 0
	var before [2][]byte // the words that are joined to this one, nearest first
	for start := 0; start < len(folded); {
		end := wordEnd(folded, start)
		if end == start {
			c, size := utf8.DecodeRune(folded[start:])
			if end += size; isUnspaced(c) {
				if next, nextSize := utf8.DecodeRune(folded[end:]); isUnspaced(next) {
					size += nextSize
				}
				found(folded[start : start+size])
			}
			start = end
			continue
		}
		word, gap := folded[start:end], folded[keyEnd:start]
		found(shorten(word))
		if keyEnd > 0 && isAssignment(gap) {
			t.pair = append(append(t.pair[:0], '='), shorten(folded[keyStart:keyEnd])...)
			t.pair = append(append(t.pair, '='), shorten(word)...)
			found(t.pair)
		}
		if len(gap) != 1 || gap[0] != '-' && gap[0] != '_' {
			before = [2][]byte{}
		}
		for i, first := range before {
			if first != nil && first[0] > '9' {
				t.pair = append(t.pair[:0], '-')
				for ; i >= 0; i-- {
					t.pair = append(t.pair, before[i]...)
				}
				t.pair = append(t.pair, word...)
				found(shorten(t.pair))
			}
		}
		before = [2][]byte{word, before[0]}
		if keyEnd == 0 || string(gap) != "_" {
			keyStart = start
		}
		keyEnd, start = end, end
	}
}

func wordEnd(text []byte, start int) int {
	isDigit := func(i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }
	end := start
	for end < len(text) {
		switch c := text[end]; {
		case 'a' <= c && c <= 'z' || isDigit(end) || c == '.' && end > start && isDigit(end-1) && isDigit(end+1):
			end++
		case c < utf8.RuneSelf:
			return end
		default:
			letter, size := utf8.DecodeRune(text[end:])
			if !isLetter(letter) || isUnspaced(letter) {
				return end
			}
			end += size
		}
	}
	return end
}

func shorten(word []byte) []byte {
	if len(word) <= maxTerm || utf8.RuneCount(word) <= maxTerm {
		return word
	}
	return []byte(string(bytes.Runes(word)[:maxTerm]))
}

func isAssignment(gap []byte) bool {
	if len(gap) == 1 {
		return gap[0] == '='
	}
	value, ok := bytes.CutPrefix(bytes.TrimLeft(gap, " "), []byte("="))
	return ok && len(bytes.Trim(value, ` "'[-`)) == 0
}

func isLetter(c rune) bool { return unicode.In(c, unicode.L, unicode.N, unicode.M) }

// isUnspaced covers Thai, Lao, Burmese, Khmer, kana, Han and Hangul, whose particles join the word.
func isUnspaced(c rune) bool {
	return c >= 0x0e00 && (c <= 0x0eff || 0x1000 <= c && c <= 0x109f || 0x1780 <= c && c <= 0x17ff ||
		0x3040 <= c && c <= 0x9fff || 0xac00 <= c && c <= 0xd7af || 0x20000 <= c && c <= 0x3ffff) && isLetter(c)
}

// fold removes differences of case, accents and width, one character at a time.
func (t *tokenizer) fold(text string) []byte {
	t.folded = t.folded[:0]
	for _, c := range text {
		switch {
		case 'A' <= c && c <= 'Z':
			t.folded = append(t.folded, byte(c)+'a'-'A')
		case c < utf8.RuneSelf:
			t.folded = append(t.folded, byte(c))
		default:
			plain, known := t.folds[c]
			if !known {
				if t.folds == nil {
					t.folds = map[rune]string{}
				}
				plain = foldRune(c)
				t.folds[c] = plain
			}
			t.folded = append(t.folded, plain...)
		}
	}
	return t.folded
}

// plainLetters has the letters that Unicode does not decompose.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ")

func foldRune(c rune) string {
	if isUnspaced(c) {
		return string(c)
	}
	return plainLetters.Replace(strings.Map(func(c rune) rune {
		// Accents, Hebrew and Arabic vowel points, soft hyphens and emoji selectors.
		if 0x0300 <= c && c <= 0x036f || 0x05b0 <= c && c <= 0x05bd || 0x064b <= c && c <= 0x065f || c == 0xad || c == 0xfe0f {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFKD.String(string(c))))
}
