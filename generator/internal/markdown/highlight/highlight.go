// Package highlight writes source code as HTML spans with chroma's short class names.
//
// The commonest languages go through a small scanner, and chroma does the rest. In BenchmarkHighlight
// the scanner is about 200 times as fast as chroma's regular expressions. Without it, a cold build of
// the wiki in cmd/speed, which has one short block of code on each page, takes over twice the CPU time.
package highlight

// Append adds code to html, escaped, and highlighted if its language is known.
// Names of languages are in lower case.
func Append(html []byte, language, code string) []byte {
	if language == "" {
		return AppendEscaped(html, code)
	}
	if g := grammars[language]; g != nil {
		return g.append(html, code)
	}
	return appendWithChroma(html, language, code)
}

// Knows tells whether a name is that of a language.
func Knows(language string) bool {
	return grammars[language] != nil || chromaLexers()[language] != nil
}

// AppendToken adds text in a span of the given class, or bare if the class is empty.
func AppendToken(html []byte, class, text string) []byte {
	if class == "" || text == "" {
		return AppendEscaped(html, text)
	}
	html = append(append(append(html, `<span class="`...), class...), `">`...)
	return append(AppendEscaped(html, text), "</span>"...)
}

var entities = [256]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;"}

// AppendEscaped adds text so that it is safe between tags and within double quotes.
func AppendEscaped[T string | []byte](html []byte, text T) []byte {
	written := 0
	for i := range len(text) {
		if c := text[i]; c <= '>' && entities[c] != "" {
			html = append(append(html, text[written:i]...), entities[c]...)
			written = i + 1
		}
	}
	return append(html, text[written:]...)
}
