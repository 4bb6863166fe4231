// Package board makes up leaderboard data of any size, for benchmarks and examples.
// No model or number in it is real. It is not for outside use.
package board

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Options says what to write. The same options give the same rows.
type Options struct {
	// Seed picks the models, so files of one seed can stand for the same models on several machines.
	Seed uint64
	Rows int
	// The machine: its speed against a data-centre GPU and its memory, which decides the
	// configurations that fit. Zero means 1 and 80.
	Speed, MemoryGB float64
	// Flaws adds the defects of real files: failed runs, reruns, outliers, missing energy and scores.
	Flaws bool
}

const header = "model,Arch,Size,Score,backend.name,backend.torch_dtype," +
	"backend.to_bettertransformer,backend.use_flash_attention_2,backend.quantization_scheme," +
	"backend.quantization_config.load_in_4bit,backend.quantization_config.load_in_8bit," +
	"backend.quantization_config.version,backend.quantization_config.exllama_config.version," +
	"benchmark.input_shapes.batch_size,benchmark.input_shapes.sequence_length,benchmark.new_tokens," +
	"environment.gpus,forward.latency(s),generate.latency(s),generate.throughput(tokens/s)," +
	"decode.latency(s),decode.throughput(tokens/s),generate.max_memory_allocated(MB)," +
	"generate.max_memory_reserved(MB),generate.max_memory_used(MB),generate.energy_consumption(kWh/token)\n"

const (
	tokens       = 256 // in the prompt, and generated
	watts        = 290
	joulesPerKWh = 3.6e6
)

var (
	archs  = []string{"alder", "birch", "cedar", "elm", "fir", "hazel"}
	sizesB = []float64{0.2, 0.5, 1.1, 1.6, 3, 4, 7, 9, 13, 20, 34}
)

type variant struct {
	settings        string  // the cells from backend.torch_dtype to exllama_config.version
	prefill, decode float64 // times against float16
	bytesPerParam   float64
}

var variants = []variant{
	{"float16,False,False,,,,,", 1, 1, 2},
	{"bfloat16,False,False,,,,,", 1.02, 1.02, 2},
	{"float32,False,False,,,,,", 3, 1.3, 4},
	{"float16,True,False,,,,,", 0.93, 0.9, 2},
	{"float16,False,True,,,,,", 0.88, 0.95, 2},
	{"float16,False,False,bnb,True,False,,", 2, 1.4, 0.62},
	{"float16,False,True,bnb,True,False,,", 1.85, 1.33, 0.62},
	{"float16,False,False,gptq,,,,2", 1.2, 0.9, 0.66},
	{"float16,False,False,awq,,,gemm,", 1.55, 1.08, 0.6},
}

// Write writes a CSV file in the raw columns of optimum-benchmark, with scores joined in.
func Write(w io.Writer, options Options) error {
	if options.Speed <= 0 {
		options.Speed = 1
	}
	// With less memory than the smallest model needs, no row could ever be written.
	if options.MemoryGB < 1 {
		options.MemoryGB = 80
	}
	g := generator{
		Options: options,
		out:     bufio.NewWriter(w),
		models:  rand.New(rand.NewPCG(options.Seed, 0)),
		noise:   rand.New(rand.NewPCG(options.Seed, uint64(options.Speed*1000)+1)),
	}
	fmt.Fprint(g.out, header)
	for number := 1; g.Rows > 0; number++ {
		g.writeModel(number)
	}
	return g.out.Flush()
}

type generator struct {
	Options       // Rows counts down
	out           *bufio.Writer
	models, noise *rand.Rand
}

func jitter(random *rand.Rand, width float64) float64 { return 1 + width*(2*random.Float64()-1) }

func (g *generator) flaw(chance float64) bool { return g.Flaws && g.noise.Float64() < chance }

func (g *generator) writeModel(number int) {
	arch, rank := g.models.IntN(len(archs)), g.models.IntN(len(sizesB))
	size := sizesB[rank]
	score := fmt.Sprintf("%.2f", (28+3.8*float64(rank))*jitter(g.models, 0.15))
	prefillS := (0.008 + 0.0036*size) * jitter(g.models, 0.25) / g.Speed
	decodeS := (0.005 + 0.0017*size) * jitter(g.models, 0.25) / g.Speed * (tokens - 1)
	if g.flaw(0.04) {
		score = ""
	}
	for i, v := range variants {
		memoryMB := size*1000*v.bytesPerParam*jitter(g.noise, 0.03) + 150
		if memoryMB > g.MemoryGB*1000 || g.flaw(0.1) {
			continue
		}
		lean := 1.0 // how well the variant suits the architecture
		if i > 0 {
			lean += 0.02 * (float64((arch+i)%len(archs)) - 2.5)
		}
		for again := true; again && g.Rows > 0; again = g.flaw(0.02) {
			g.Rows--
			fmt.Fprintf(g.out, "synthetic/%s-%gb-%d,%s,%g,%s,pytorch,%s,1,%d,%d,['Synthetic GPU'],",
				archs[arch], size, number, archs[arch], size, score, v.settings, tokens, tokens)
			g.writeMeasurements(prefillS*v.prefill*lean*jitter(g.noise, 0.04), decodeS*v.decode*lean*jitter(g.noise, 0.04), memoryMB)
		}
	}
}

func (g *generator) writeMeasurements(prefillS, decodeS, memoryMB float64) {
	if g.flaw(0.015) {
		fmt.Fprint(g.out, strings.Repeat(",", 8)+"\n")
		return
	}
	if g.flaw(0.01) {
		prefillS /= 40
	}
	totalS := prefillS + decodeS
	energy := strconv.FormatFloat(totalS*watts*jitter(g.noise, 0.1)/joulesPerKWh/tokens, 'g', 3, 64)
	if g.flaw(0.03) {
		energy = ""
	}
	fmt.Fprintf(g.out, "%.3g,%.3g,%.3g,%.3g,%.3g,%.0f,%.0f,%.0f,%s\n",
		prefillS, totalS, tokens/totalS, decodeS, (tokens-1)/decodeS, memoryMB, memoryMB+180, memoryMB+1650, energy)
}
