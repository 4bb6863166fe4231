package highlight

import "strings"

// grammars has the languages that the scanner knows, by every name that they go by.
var grammars = func() map[string]*grammar {
	byName := map[string]*grammar{}
	for names, g := range map[string]*grammar{
		"python py python3 py3 triton":       python,
		"go golang":                          golang,
		"c h cpp c++ cc cxx hpp cuda cu hip": cFamily,
		"bash sh shell zsh slurm sbatch":     shell,
		"toml":                               toml,
		"json jsonc jsonl ndjson":            json,
		"yaml yml compose":                   yaml,
		"text txt plain plaintext none":      newGrammar(),
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = g
		}
	}
	return byName
}()

var (
	hashComment  = toLineEnd("#", "c1")
	slashComment = toLineEnd("//", "c1")
	blockComment = delimited("/*", "*/", "cm", multiline)
	doubleQuoted = delimited(`"`, `"`, "s", escapes)
	singleQuoted = delimited("'", "'", "s", escapes)
	constants    = names(vocabulary{"kc": "true false null inf nan NaN Infinity"})
)

var python = newGrammar(
	hashComment,
	delimited(`"""`, `"""`, "s", escapes|multiline), delimited("'''", "'''", "s", escapes|multiline),
	doubleQuoted, singleQuoted, number(""),
	when(startsLine, rule{"@", func(s *scanner) (string, int) { return "nd", 1 + wordSize(s.rest[1:], ".") }}),
	rule{"bfrtBFRT", func(s *scanner) (string, int) { // the prefix of a string
		if size := wordSize(s.rest, ""); size <= 2 && size < len(s.rest) && strings.IndexByte(`"'`, s.rest[size]) >= 0 {
			return "sa", size
		}
		return "", 0
	}},
	names(vocabulary{
		"k": `and as assert async await break class continue def del elif else except finally for from global if
			import in is lambda nonlocal not or pass raise return try while with yield`,
		"kc": "True False None",
		"nb": `abs all any bool bytes cls dict enumerate float getattr int isinstance len list map max min open print
			range reversed round self set sorted str sum super tuple zip`,
	}),
)

var golang = newGrammar(
	slashComment, blockComment, doubleQuoted, singleQuoted, delimited("`", "`", "s", multiline), number(""),
	names(vocabulary{
		"k": `break case chan const continue default defer else fallthrough for func go goto if import interface map
			package range return select struct switch type var`,
		"kc": "true false nil iota",
		"kt": `any bool byte complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string uint
			uint8 uint16 uint32 uint64 uintptr`,
		"nb": "append cap clear close copy delete len make max min new panic recover",
	}),
)

var cFamily = newGrammar(
	slashComment, blockComment, doubleQuoted, singleQuoted, number("'"),
	when(startsLine, rule{"#", func(s *scanner) (string, int) { return "cp", 1 + wordSize(s.rest[1:], "") }}),
	when(func(s *scanner) bool { return s.last == "#include" }, delimited("<", ">", "cpf", 0)),
	delimited(`R"(`, `)"`, "s", multiline),
	names(vocabulary{
		"k": `alignas asm auto break case catch class concept const const_cast consteval constexpr continue decltype
			default delete do dynamic_cast else enum explicit extern final for friend goto if inline mutable namespace
			new noexcept operator override private protected public register reinterpret_cast requires restrict return
			sizeof static static_assert static_cast struct switch template this throw try typedef typename union using
			virtual volatile while __constant__ __device__ __forceinline__ __global__ __host__ __launch_bounds__
			__restrict__ __shared__`,
		"kc": "true false nullptr NULL",
		"kt": `bool char dim3 double float float2 float4 half int int8_t int16_t int32_t int64_t long short signed size_t
			uint8_t uint16_t uint32_t uint64_t unsigned void __half __nv_bfloat16`,
		"nb": "blockDim blockIdx gridDim threadIdx warpSize",
	}),
)

var json = newGrammar(asKey(':', doubleQuoted), slashComment, blockComment, number(""), constants)

var toml = newGrammar(
	hashComment,
	delimited(`"""`, `"""`, "s", escapes|multiline), delimited("'''", "'''", "s", multiline),
	asKey('=', doubleQuoted), asKey('=', delimited("'", "'", "s", 0)),
	when(startsLine, rule{"[", tomlHeader}),
	when(func(s *scanner) bool { return s.follows("\n{,") }, rule{letters + digits, func(s *scanner) (string, int) {
		if size := wordSize(s.rest, "-."); s.beforeByte(size, '=') {
			return "nt", size
		}
		return "", 0
	}}),
	number("-:"), constants,
)

// tomlHeader distinguishes [a.b] from a line of an array of arrays.
func tomlHeader(s *scanner) (string, int) {
	line, _, _ := strings.Cut(s.rest[:lineSize(s.rest)], "#")
	if line = strings.TrimRight(line, blanks); !strings.HasSuffix(line, "]") || strings.Contains(line, ",") {
		return "", 0
	}
	return "k", len(line)
}
