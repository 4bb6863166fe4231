package profile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/prose"
)

const (
	unnamed      = "(no name)"
	longestShort = 72
	longestFull  = 8192
)

// A path has two separators, or one at its start, or the ending of a file. An address is an IP address, or a host with a port.
var (
	pathPattern    = regexp.MustCompile(`[^\s()<>\[\]'",=]*[/\\][^\s()<>\[\]'",]*|[\w.-]+\.py\b`)
	fileEnding     = regexp.MustCompile(`\.[A-Za-z]\w{0,10}(:\d+)*:?$`)
	addressPattern = regexp.MustCompile(`\b\d{1,3}(\.\d{1,3}){3}(:\d+)?\b|\b[A-Za-z][\w-]*(\.[\w-]+)+:\d{2,5}\b`)
)

// scrubber gives the function that makes a name fit to publish. People put paths into the names of
// their annotations, and compilers put them into the names of lambdas.
func scrubber(host string) func(string) string {
	const shortestHost = 5 // a shorter name may be part of an ordinary word
	return func(name string) string {
		name = prose.Shorten(name, longestFull)
		if strings.ContainsAny(name, `/\.`) {
			name = addressPattern.ReplaceAllString(pathPattern.ReplaceAllStringFunc(name, withoutPath), "[host]")
		}
		if short, _, _ := strings.Cut(host, "."); len(short) >= shortestHost {
			name = strings.NewReplacer(host, "[host]", short, "[host]").Replace(name)
		}
		return name
	}
}

// withoutPath leaves such words as "fwd/bwd" and "0/1".
func withoutPath(word string) string {
	separators := strings.Count(word, "/") + strings.Count(word, `\`)
	if len(word) > 1 && (separators > 1 || strings.ContainsAny(word[:1], `/\~.`) || strings.Contains(word, ":/") || fileEnding.MatchString(word)) {
		return "[path]"
	}
	return word
}

var identifier = regexp.MustCompile(`[A-Za-z_]\w*(::)?`)

// shortName drops a kernel's type, arguments and template arguments. Where that would leave only the
// name of a general-purpose wrapper, it adds what is wrapped: "elementwise_kernel: MulFunctor".
func shortName(full string) string {
	if strings.HasPrefix(full, "Memcpy") || strings.HasPrefix(full, "Memset") {
		return prose.Shorten(full, longestShort)
	}
	outer, inner := splitTemplate(strings.ReplaceAll(full, "(anonymous namespace)::", ""))
	if strings.HasPrefix(full, "_Z") {
		outer, inner = demangle(full)
	}
	outer = strings.TrimPrefix(outer, "at::native::")
	var wrapped string
	switch base := outer[strings.LastIndex(outer, ":")+1:]; {
	case slices.Contains([]string{"Kernel", "Kernel2", "device_kernel", "kernel"}, base) && strings.Contains(outer, "cutlass"):
		names := namesIn(inner)
		if at := slices.IndexFunc(names, func(name string) bool { return !strings.HasPrefix(name, "enable_") }); at >= 0 {
			outer = names[at]
		}
	case strings.Contains(base, "elementwise_kernel") || base == "reduce_kernel" || base == "multi_tensor_apply_kernel":
		wrapped = functorIn(namesIn(inner))
	}
	return prose.Shorten(cmp.Or(outer, full, unnamed)+prose.When(wrapped != "", ": %s", wrapped), longestShort)
}

// variants distinguishes the kernels of one table that differ only in their template arguments.
type variants map[string]int

func (v variants) name(short string) string {
	v[short]++
	return short + prose.When(v[short] > 1, " (variant %d)", v[short])
}

// splitTemplate gives a function's qualified name, and all that is in angle brackets before its arguments.
func splitTemplate(signature string) (name, inner string) {
	var outside, inside strings.Builder
	depth := 0
	for _, c := range signature {
		switch {
		case c == '<':
			depth++
			inside.WriteByte(' ')
		case c == '>' && depth > 0:
			depth--
		case depth > 0:
			inside.WriteRune(c)
		default:
			outside.WriteRune(c)
		}
		if c == '(' && depth == 0 {
			break
		}
	}
	name, isCall := strings.CutSuffix(outside.String(), "(")
	if words := strings.Fields(name); len(words) > 1 && (words[0] == "void" || isCall && !strings.HasSuffix(name, " ")) {
		name = words[len(words)-1]
	}
	return strings.TrimSpace(name), inside.String()
}

// demangle reads the names in a C++ symbol, each of which follows its length. It ignores the rest of the grammar.
func demangle(symbol string) (name, inner string) {
	var parts, arguments []string
	rest := strings.TrimLeft(symbol[2:], "NKL")
	for inName := true; rest != ""; {
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		length, err := strconv.Atoi(rest[:digits])
		if err != nil || length == 0 || length > len(rest)-digits {
			rest, inName = rest[max(digits, 1):], false
			continue
		}
		switch part := rest[digits : digits+length]; {
		case strings.HasPrefix(part, "_GLOBAL__N"):
		case inName:
			parts = append(parts, part)
		case len(part) > len("threadblock"): // shorter ones are mostly namespaces
			arguments = append(arguments, part)
		}
		rest = rest[digits+length:]
	}
	return strings.Join(parts, "::"), strings.Join(arguments, " ")
}

// namesIn lists the identifiers that are not namespaces.
func namesIn(text string) []string {
	return slices.DeleteFunc(identifier.FindAllString(text, 64), func(name string) bool { return strings.HasSuffix(name, "::") })
}

func functorIn(names []string) (found string) {
	for _, name := range names {
		switch {
		case strings.HasPrefix(name, "gpu_") || slices.Contains([]string{"ReduceOp", "BinaryFunctor", "AUnaryFunctor", "BUnaryFunctor"}, name):
		case strings.Contains(name, "Functor") || strings.Contains(name, "_functor") || strings.HasSuffix(name, "Ops"):
			return name
		case found == "" && (strings.Contains(strings.ToLower(name), "kernel") || strings.Contains(name, "_cuda")):
			found = name
		}
	}
	return found
}
