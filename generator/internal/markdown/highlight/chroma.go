package highlight

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// Chroma backtracks, so its cost can grow much faster than a line. Past these sizes code is plain.
const (
	maxChromaCode = 64 << 10
	maxChromaLine = 1000
)

// chromaLexers indexes chroma's lexers by name, alias and file extension.
// Its own look-up tries every file pattern on each miss, which takes milliseconds.
var chromaLexers = sync.OnceValue(func() map[string]chroma.Lexer {
	index := map[string]chroma.Lexer{}
	all := lexers.GlobalLexerRegistry.Lexers
	for _, lexer := range all {
		for _, pattern := range lexer.Config().Filenames {
			if extension, ok := strings.CutPrefix(pattern, "*."); ok && index[extension] == nil {
				index[extension] = lexer
			}
		}
	}
	for _, lexer := range all {
		index[strings.ToLower(lexer.Config().Name)] = lexer
		for _, alias := range lexer.Config().Aliases {
			index[strings.ToLower(alias)] = lexer
		}
	}
	return index
})

func appendWithChroma(html []byte, language, code string) []byte {
	lexer := chromaLexers()[language]
	if lexer == nil || tooLongForChroma(code) {
		return AppendEscaped(html, code)
	}
	tokens, ok := tokenize(lexer, code)
	if !ok {
		return AppendEscaped(html, code)
	}
	for _, token := range tokens {
		html = AppendToken(html, classOf(token.Type), token.Value)
	}
	return html
}

func tooLongForChroma(code string) bool {
	for line := range strings.Lines(code) {
		if len(line) > maxChromaLine {
			return true
		}
	}
	return len(code) > maxChromaCode
}

// tokenize fails unless the tokens spell the code exactly. Chroma reports its faults by panicking.
func tokenize(lexer chroma.Lexer, code string) (tokens []chroma.Token, ok bool) {
	defer func() { ok = recover() == nil && ok }()
	next, err := chroma.Coalesce(lexer).Tokenise(nil, code)
	if err != nil {
		return nil, false
	}
	for token := next(); token != chroma.EOF && code != ""; token = next() {
		if code, ok = strings.CutPrefix(code, token.Value); !ok {
			return nil, false
		}
		tokens = append(tokens, token)
	}
	return tokens, code == ""
}

// classOf gives no class to the tokens that have the colour of plain text.
func classOf(kind chroma.TokenType) string {
	switch kind {
	case chroma.Text, chroma.TextWhitespace, chroma.Name, chroma.NameOther, chroma.Punctuation, chroma.Error:
		return ""
	}
	return chroma.StandardTypes[kind]
}
