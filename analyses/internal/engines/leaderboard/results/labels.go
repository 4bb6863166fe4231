package results

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

var (
	modelHeaders = []string{"model_id", "model", "backend.model", "model_name", "model_type", "server_info.model_path", "server_args.model_path", "server_info.server_args.model_path"}
	archHeaders  = []string{"arch", "architecture"}
)

// readLabels fills in the labels that describe each run, such as its model.
func (s *sheet) readLabels() {
	hardware, models, archs := s.label("hardware", "hardware"), s.label("model", modelHeaders...), s.label("arch", archHeaders...)
	experiments := s.label("experiment", "experiment", "experiment_name", "config.name")
	backends := s.label("backend", "backend", "backend.name", "backends", "endpoint_type")
	dtypes := s.label("dtype", "dtype", "backend.torch_dtype", "backend.dtype", "precision", "torch_dtype")
	if s.swapped = dtypes != nil && allDTypes(backends) && !allDTypes(dtypes); s.swapped {
		backends, dtypes = dtypes, backends
	}
	optimization, quantization := s.optimizations(), s.quantizations()
	for id := range s.Runs {
		run := &s.Runs[id]
		run.Hardware, run.Model, run.Arch = hardware.at(id), withoutLink(models.at(id)), archs.at(id)
		run.Backend, run.DType = backends.at(id), strings.TrimPrefix(dtypes.at(id), "torch.")
		run.Optimization, run.Quantization = optimization(id), quantization(id)
		s.Experiments[id] = experiments.at(id)
	}
	s.readWorkload()
	for _, column := range s.renames.columns("setup", s) {
		s.addSetting(settingName(column), s.cells(column), true)
	}
	s.addSetting(givenSetup, s.texts("setup"), true)
	s.addSetting(gpuSetting, gpuNames(s.texts("environment.gpu", "environment.gpus")), true)
	s.addSetting("device", s.texts("backend.device"), true)
	s.addSetting("torch_compile", s.settingCells(s.column("backend.torch_compile")), true)
}

// hubLink matches a model's name as the tables of Hugging Face's leaderboards hold it, in HTML or Markdown.
var hubLink = regexp.MustCompile(`^(?:<a [^<>]*href="https://huggingface\.co/[^<>]*>([^<>]+)</a>|\[([^\[\]]+)\]\(https://huggingface\.co/[^()]*\))$`)

func withoutLink(name string) string {
	if !strings.HasSuffix(name, ">") && !strings.HasSuffix(name, ")") {
		return name
	}
	return hubLink.ReplaceAllString(name, "$1$2")
}

// settingName names the setting that a column of the author's choice becomes.
func settingName(column *tabular.Column) string {
	name := columnName(column.Name)
	if name == "" || slices.Contains(ownColumns(), name) {
		return name + "_setting"
	}
	return name
}

var dtypePattern = regexp.MustCompile(`(?i)^(torch\.)?(b?float|bf|fp|tf|u?int)\d+`)

func allDTypes(values cells) bool {
	found := ""
	for _, value := range values {
		if value != "" && value != found && !dtypePattern.MatchString(value) {
			return false
		}
		found = cmp.Or(value, found)
	}
	return found != ""
}

func (s *sheet) optimizations() func(id int) string {
	named, name := s.label("optimization", "optimization", "attention", "backend.attn_implementation"), Memoized(optimizationName)
	better, flash := s.texts("backend.to_bettertransformer"), s.texts("backend.use_flash_attention_2")
	isBetter, isFlash := Memoized(isTrue), Memoized(isTrue)
	return func(id int) string {
		switch {
		case isBetter(better.at(id)):
			return "BetterTransformer"
		case isFlash(flash.at(id)):
			return "FlashAttentionV2"
		}
		return name(named.at(id))
	}
}

func optimizationName(text string) string {
	switch tabular.Fold(text) {
	case "", "none", "eager":
		return model.None
	case "sdpa":
		return "SDPA"
	case "flashattention2", "flashattentionv2", "fav2", "fa2":
		return "FlashAttentionV2"
	case "bettertransformer":
		return "BetterTransformer"
	}
	return text
}

// A quantization is the cells that describe one: a name with its kernel, or a scheme with its options.
type quantization struct {
	name, kernel                               string
	scheme, bits, in4, in8, version, exllamaAt string
}

func (s *sheet) quantizations() func(id int) string {
	option := func(name string) cells { return s.settingCells(s.column("backend.quantization_config." + name)) }
	names, kernels := s.label("quantization", "quantization"), s.texts("kernel")
	schemes := s.texts("backend.quantization_scheme")
	bits, in4, in8 := option("bits"), option("load_in_4bit"), option("load_in_8bit")
	versions, exllama := option("version"), option("exllama_config.version")
	name := Memoized(quantization.String)
	return func(id int) string {
		return name(quantization{names.at(id), kernels.at(id), schemes.at(id), bits.at(id), in4.at(id), in8.at(id), versions.at(id), exllama.at(id)})
	}
}

func (q quantization) String() string {
	name, kernel := cmp.Or(q.name, q.scheme), q.kernel[strings.LastIndexByte(q.kernel, '.')+1:]
	switch scheme := tabular.Fold(name); {
	case scheme == "" || scheme == "none" || scheme == "unquantized":
		return model.None
	case q.name != "":
	case scheme == "bnb" && isTrue(q.in4):
		name = "BnB.4bit"
	case scheme == "bnb" && isTrue(q.in8):
		name = "BnB.8bit"
	case scheme == "gptq" || scheme == "awq":
		name, kernel = strings.ToUpper(scheme)+"."+cmp.Or(q.bits, "4")+"bit", ""
		version := strings.ToUpper(q.version[strings.LastIndexByte(q.version, '.')+1:])
		switch exllama := cmp.Or(q.exllamaAt, version); {
		case scheme == "awq" && version != "EXLLAMA":
			kernel = version
		case exllama == "1" || exllama == "2":
			kernel = "ExllamaV" + exllama
		}
	}
	if folded := tabular.Fold(kernel); folded == "nokernel" || folded == "none" || strings.Contains(name, kernel) {
		return name
	}
	return name + "+" + kernel
}

// workloadParts lists what makes up a workload. In the label, a value stands for the * of its phrase.
var workloadParts = []struct {
	name, phrase string
	headers      []string
}{
	{"batch_size", "batch *", []string{"batch", "benchmark.input_shapes.batch_size", "scenario.input_shapes.batch_size"}},
	{"sequence_length", "prompt *", []string{"benchmark.input_shapes.sequence_length", "scenario.input_shapes.sequence_length"}},
	{"new_tokens", "output *", []string{"benchmark.new_tokens", "benchmark.generate_kwargs.max_new_tokens", "scenario.generate_kwargs.max_new_tokens", "scenario.new_tokens"}},
	{"request_rate", "rate *", nil},
	{"max_concurrency", "concurrency *", nil},
	{"num_prompts", "* requests", nil},
}

func (s *sheet) readWorkload() {
	if renamed := s.renames.columns("workload", s); renamed != nil {
		for _, column := range renamed {
			s.addWorkload(settingName(column), strings.ReplaceAll(columnName(column.Name), "_", " ")+" *", s.settingCells(column))
		}
		return
	}
	for _, part := range workloadParts {
		var values cells
		for _, header := range append([]string{part.name}, part.headers...) {
			if !slices.ContainsFunc(values, func(value string) bool { return value != "" }) {
				values = s.settingCells(s.column(header))
				s.use(s.column(header), "workload", dataset.FromHeading)
			}
		}
		s.addWorkload(part.name, part.phrase, values)
	}
	for id, given := range s.texts("workload") {
		s.Runs[id].Workload = cmp.Or(given, s.Runs[id].Workload)
	}
}

// addWorkload adds a setting, and says it in the workload of each run that has it.
func (s *sheet) addWorkload(name, phrase string, values cells) {
	s.addSetting(name, values, false)
	extended := Memoized(func(parts [2]string) string { return joinLabel(parts[0], strings.Replace(phrase, "*", parts[1], 1)) })
	for id, value := range values {
		if value != "" {
			s.Runs[id].Workload = extended([2]string{s.Runs[id].Workload, value})
		}
	}
}

func joinLabel(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == model.None }), ", ")
}
