package highlight

import (
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// Chroma backtracks, so its cost can grow much faster than its input: prose read as Java takes
// minutes. Past these limits code is plain. Real code needs a small fraction of the time.
const (
	maxChromaCode = 64 << 10
	maxChromaLine = 1000
	maxChromaTime = 3 * time.Second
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
	for _, t := range tokens {
		html, code = AppendToken(html, t.class, code[:t.size]), code[t.size:]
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

type token struct {
	class string
	size  int
}

// tokenize fails unless the tokens spell the code exactly. Chroma reports its faults by panicking.
func tokenize(lexer chroma.Lexer, code string) (tokens []token, ok bool) {
	defer func() { ok = recover() == nil && ok }()
	next, err := lexer.Tokenise(nil, code)
	if err != nil {
		return nil, false
	}
	for start := time.Now(); code != ""; {
		t := next()
		if code, ok = strings.CutPrefix(code, t.Value); !ok || t == chroma.EOF || time.Since(start) > maxChromaTime {
			return nil, false
		}
		if class, last := classOf(t.Type), len(tokens)-1; last >= 0 && tokens[last].class == class {
			tokens[last].size += len(t.Value)
		} else {
			tokens = append(tokens, token{class, len(t.Value)})
		}
	}
	return tokens, true
}

// classOf gives no class to the tokens that have the colour of plain text.
func classOf(kind chroma.TokenType) string {
	switch kind {
	case chroma.Text, chroma.TextWhitespace, chroma.Name, chroma.NameOther, chroma.Punctuation, chroma.Error:
		return ""
	}
	return chroma.StandardTypes[kind]
}
