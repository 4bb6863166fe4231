package training

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

func titan(rank, second, step int, loss string) string {
	return fmt.Sprintf("[rank%d]:[titan] 2026-01-31 23:59:%02d,500 - root - INFO - \x1b[31mstep: %2d  \x1b[32mloss: %s  \x1b[38;2;180;60;0mgrad_norm:  1.5000  "+
		"memory: 1%d.00GiB(42.66%%)  tps: 3,300  tflops: 1,200.50  mfu: N/A\x1b[39m\n", rank, second, step, loss, rank)
}

func nemoBar(step, second, loss int) string {
	return fmt.Sprintf("Epoch 0: 12%%|█| %d/999999 [00:%d<9:00:00, loss=9.99, reduced_train_loss=%d.000, global_step=1.23e+5]\r", step+1, second, loss)
}

func deepSpeed(step int, loss string) string {
	return fmt.Sprintf(" iteration=%4d/ 9 | elapsed_time_per_iteration_ms=2000.0 | global_batch_size=  8 |%s moe loss=0.01 | actual_seqlen=  64 | number_of_skipped_iterations=  0 |\n", step, loss)
}

func maxTextStep(step int) string {
	return fmt.Sprintf("completed step: %d, seconds: 2.000, TFLOP/s: 130.000, loss: %d.000\n", step, 9-step)
}

const megatronTail = " loss scale: 1.0 | number of skipped iterations:   0 | number of nan iterations:   0 |\n"

// samples are made-up logs in the ways that each tool writes.
var samples = []struct {
	name, log string
	want      want
	notice    string
}{
	{"old Megatron, two ranks on a line",
		"31:  iteration 10/ 90 | elapsed time per iteration (s): 2.50 | lm-loss: 4.0E+00 |" +
			"32:  iteration 20/ 90 | elapsed time per iteration (s): 3.50 | lm-loss: 3.0E+00 |" + megatronTail +
			" validation loss at iteration 20 | lm loss value: 3.5E+00 | lm loss PPL: 3.3E+01 |\nsaving checkpoint at iteration 20 to /x\n" +
			"steps: 20 loss: 9.0 iter time (s): 9.0 samples/sec: 1\n",
		want{"steps": 2, "final_loss": 3, "median_step_time_s": 3, "eval_loss": 3.5}, ""},
	{"Megatron with a NaN, a skip, and a broken line",
		" iteration 1/ 9 | elapsed time per iteration (ms): 10.0 | loss scale: 8.0 | number of skipped iterations:   1 | number of nan iterations:   0 |\n" +
			" iteration 2/ 9 | elapsed time per iteration (ms): 10.0 | lm loss: 5.0E+00 |" + megatronTail +
			" iteration 3/ 9 | elapsed time per iteration (ms): 10.0 |" + megatronTail +
			" iteration 4/ 9 | elapsed time per iteration (ms): 10.0 | lm loss: 4.1\n23E+00 |" + megatronTail,
		want{"steps": 1, "nonfinite": 1, "skipped_steps": 1}, "left out 1 line that could not be read as a step. The first is line 4."},
	{"Megatron with other output in a line",
		" iteration 1/ 9 | lm loss: 5.0E+00 |" + megatronTail + " iteration 2/ 9 | lm loss: 4.1 srun: error | x |\n iterat | elapsed time per iteration (ms): 10.0 |\n",
		want{"steps": 1}, "left out 2 lines"},
	{"a trainer that adds the step", "{'loss': 0.5, 'epoch': 0.1, 'global_step/max_steps': '35/387', 'elapsed_time': '1h 18m', 'memory(GiB)': 18.5}\n",
		want{"last_step": 35, "peak_memory_gib": 18.5}, ""},
	{"the first Megatron, without colons", " iteration 100/ 900 | elapsed time per iteration (ms): 500.0 | learning rate 1.5E-04 | lm loss 7.1E+00 | loss scale 8.0 |\n",
		want{"final_loss": 7.1, "median_step_time_s": 0.5}, ""},
	{"MaxText with a broken line", maxTextStep(1) + "completed step: 2\n" + maxTextStep(3), want{"steps": 2}, "The first is line 2."},
	{"GPT-NeoX",
		" samples/sec: 51.2 | iteration 10/ 50 | elapsed time per iteration (ms): 9876.5 | approx flops per GPU: 150.3TFLOPS | lm_loss: 7.1E+00 |\r\n",
		want{"final_loss": 7.1, "median_step_time_s": 9.8765}, ""},
	{"GPT-NeoX with a skipped step",
		" iteration 1/ 9 | approx flops per GPU: 900.0GFLOPS | lm_loss: 3.0E+00 | number of skipped iterations:   0 |\n" +
			" iteration 2/ 9 | approx flops per GPU: 1.1TFLOPS | lm_loss: 2.0E+00 | number of skipped iterations:   0 |\n" +
			" iteration 3/ 9 | approx flops per GPU: 1.2PFLOPS | lm_loss: 0.000000E+00 | number of skipped iterations:   1 |\n",
		want{"steps": 2, "final_loss": 2, "min_loss": 2, "skipped_steps": 1, "nonfinite": 0, "tflops_per_gpu": 1}, ""},
	{"a loss that really is 0", " iteration 1/ 9 | lm loss: 0.0E+00 |" + megatronTail, want{"final_loss": 0}, ""},
	{"Megatron Bridge",
		"Step Time : 2.00s GPU utilization: 410.5MODEL_TFLOP/s/GPU\n iteration 1/ 9 | lm loss: 5.0E+00 |" + megatronTail +
			"[Rank 0] (after 1 iterations) memory (GB) | mem-reserved-gigabytes: 9.0 | mem-max-allocated-gigabytes: 40.0 | mem-max-reserved-gigabytes: 50.0\n",
		want{"tflops_per_gpu": 410.5, "peak_memory_gib": 40e9 / (1 << 30), "reserved_memory_gib": 50e9 / (1 << 30)}, ""},
	{"the first Megatron's validation", " iteration 5/ 9 | lm loss 7.1E+00 | loss scale 8.0 |\n validation loss at iteration 5 | LM loss: 7.5E+00 | LM PPL: 1.8E+03\n",
		want{"steps": 1, "eval_loss": 7.5}, ""},
	{"Axolotl's memory", "{'loss': '2', 'memory/max_active (GiB)': '3.5', 'memory/device_reserved (GiB)': '6.25', 'epoch': '0.1'}\n",
		want{"peak_memory_gib": 3.5, "reserved_memory_gib": 6.25}, "no step numbers"},
	{"Hugging Face's mean rate after a resume",
		"{'loss': 3.0, 'epoch': 0.5, 'num_input_tokens_seen': 5000, 'train_runtime': 10.0, 'train_tokens_per_second': 500.0}\n" +
			"{'loss': 2.0, 'epoch': 0.6, 'num_input_tokens_seen': 6000, 'train_runtime': 20.0, 'train_tokens_per_second': 300.0}\n",
		want{"tokens_per_s": 100, "median_step_time_s": nil}, "no step numbers"},
	{"trainer_state.json after a resume",
		`{"log_history": [{"step": 50, "loss": 3, "num_input_tokens_seen": 5000, "train_runtime": 10, "train_tokens_per_second": 500},
			{"step": 60, "loss": 2, "num_input_tokens_seen": 6000, "train_runtime": 20, "train_tokens_per_second": 300}]}`,
		want{"tokens_per_s": 100, "median_step_time_s": 1}, ""},
	{"trainer_state.json with a rate only in its summary",
		`{"log_history": [{"step": 1, "loss": 3, "num_input_tokens_seen": 800}, {"step": 2, "loss": 2, "num_input_tokens_seen": 1600},
			{"step": 2, "num_input_tokens_seen": 1600, "train_runtime": 4, "train_tokens_per_second": 50}]}`,
		want{"tokens_per_s": nil, "median_step_time_s": nil}, ""},
	{"an evaluation's sum and mean", "step,learning/loss,eval/total_loss,eval/avg_loss\n1,3,4000,4\n", want{"eval_loss": 4}, ""},
	{"Lightning's losses by step and by epoch", "step,train/loss_epoch,train/loss_step,val_loss_step,val_loss_epoch\n1,,5,,\n2,,3,,\n2,4,,9,6\n",
		want{"steps": 2, "final_loss": 3, "eval_loss": 6}, ""},
	{"GPT-NeoX's tags", "step,train/lm_loss,runtime/flops_per_sec_per_gpu,runtime/model_flops_utilization\n1,3,2.5e12,0.8\n",
		want{"tflops_per_gpu": 2.5, "mfu": 0.008}, ""},
	{"torchtitan with ranks out of step",
		"Building 2-D device mesh with ['pp', 'dp_shard'], [2, 4]\n" + titan(0, 10, 1, "-1.00000") + titan(0, 12, 2, "-1.00000") + titan(0, 14, 3, "-1.00000") +
			titan(4, 10, 1, "8.00000") + titan(4, 12, 2, "7.00000") + titan(4, 14, 3, "6.00000"),
		want{"steps": 3, "restarts": 0, "min_loss": 6, "median_step_time_s": 2, "tokens_per_s": 26400, "mfu": nil, "peak_memory_gib": 14, "tflops_per_gpu": 1200.5}, "placeholder"},
	{"torchtitan without the last stage", titan(0, 10, 1, "-4.00000") + titan(0, 13, 2, "-4.00000"),
		want{"steps": 0, "final_loss": nil, "median_step_time_s": 3, "nonfinite": nil}, "only a placeholder"},
	{"torchtitan restarted with the same losses", titan(0, 10, 5, "3.0") + titan(0, 12, 6, "2.0") + titan(0, 14, 7, "nan") + titan(0, 40, 6, "2.0") + titan(0, 42, 7, "1.0"),
		want{"steps": 3, "restarts": 1, "nonfinite": 1, "final_loss": 1, "restart_cost_s": 28, "goodput": 6.0 / 34}, ""},
	{"old torchtitan, pasted",
		"2024-10-03 23:59:58,000 - root - INFO - [31mstep: 10  [32mloss:  3.9053  [33mmemory: 36.20GiB(81.50%)  [34mwps: 1,710  [35mmfu: 23.50%[39m\n" +
			"validate step: 10  loss:  4.5000  memory: 36.20GiB(81.50%)  tps: 9,000\n" +
			"2024-10-04 00:00:08,000 - root - INFO - step: 20  loss:  3.5000  memory: 36.20GiB(81.50%)  wps: 1,710  mfu: 23.50%",
		want{"steps": 2, "median_step_time_s": 1, "mfu": 0.235, "tokens_per_s_per_gpu": 1710, "eval_loss": 4.5}, ""},
	{"nanotron",
		"12/31 23:59:58 [INFO|DP=0|TP=0|n7]: iteration: 7 / 15 | consumed_tokens: 480B | time_per_iteration_ms: 4.71K | tokens_per_sec: 1.2M | global_batch_size: 1.6M | lm_loss: 5.32 | eta: 131 days, 1:45:39\n" +
			"01/01 00:00:03 [INFO|DP=0|TP=0|n7]: iteration: 8 / 15 | consumed_tokens: 480B | time_per_iteration_ms: 4.71K | tokens_per_sec: 1.2M | global_batch_size: 1.6M | lm_loss: 5.3 | eta: 0:00:05\n",
		want{"steps": 2, "median_step_time_s": 4.71, "tokens_per_s": 1.2e6, "wall_time_s": 9.71}, ""},
	{"MaxText",
		"I0520 03:18:04.272000 7 metric_logger.py:1] completed step: 3, seconds: 5.402, Tokens/s/device: 9098.189, loss: 11.379, lm_loss: 11.000\n" +
			"Completed eval after train step 3, loss=12.5, perplexity=1\n",
		want{"first_step": 3, "final_loss": 11.379, "tokens_per_s_per_gpu": 9098.189, "eval_loss": 12.5}, ""},
	{"NeMo's bar",
		"Epoch 0: :  9%|▉| 9/99 [07:10<10:00, v_num=3-16, reduced_train_loss=9.900, global_step=8.000, train_step_timing in s=44.00]\r" +
			"Epoch 0: : 10%|█| 10/99 [07:57<10:00, v_num=3-16, reduced_train_loss=9.790, global_step=9.000, train_step_timing in s=46.00]\n",
		want{"steps": 2, "last_step": 9, "final_loss": 9.79, "median_step_time_s": 45}, ""},
	{"Hugging Face with its bar",
		"Map: 100%|█| 5/5 [00:01<00:00, 4it/s]\n 10%|█ | 10/100 [00:20<03:00, 2.00s/it]\r{'loss': '2.7', 'grad_norm': 'nan', 'epoch': '0.1'}\n" +
			" 20%|█ | 20/100 [00:40<03:00, 2.00s/it]\r 50%|█ | 2/4 [00:01<00:01, 2it/s]\r{'loss': '2.5', 'grad_norm': '8', 'epoch': '0.2'}\n" +
			"{'eval_loss': 2.6, 'epoch': 0.2}\n{'train_runtime': 40, 'train_loss': 2.6, 'epoch': 0.2}\n",
		want{"steps": 2, "first_step": 10, "last_step": 20, "final_loss": 2.5, "median_step_time_s": 2, "nonfinite": 1, "eval_loss": 2.6}, ""},
	{"Hugging Face with a bar that ran ahead, and a restart",
		"100%|█| 40/40 [01:20<00:00, 2.00s/it]\n{'loss': 4.0, 'epoch': 0.1}\n{'loss': 3.0, 'epoch': 0.2}\n{'loss': 9.0, 'epoch': 0.3}\n{'loss': 3.0, 'epoch': 0.2}\n{'loss': 2.0, 'epoch': 0.3}",
		want{"steps": 3, "last_step": nil, "final_loss": 2, "restarts": 1, "median_step_time_s": nil}, "no step numbers"},
	{"Hugging Face on two nodes, one behind",
		"0: {'loss': 4.0, 'epoch': 0.1}\n0: {'loss': 3.0, 'epoch': 0.2}\n1: {'loss': 4.0, 'epoch': 0.1}\n1: {'loss': 3.0, 'epoch': 0.2}\n" +
			"0: {'loss': 2.0, 'grad_norm': 1.5, 'epoch': 0.3}\n0: {'loss': 2.0, 'grad_norm': 1.5, 'epoch': 0.3}\n",
		want{"steps": 3, "restarts": 0}, "no step numbers"},
	{"Hugging Face after a bar of many hours, resumed",
		" 10%|█| 10/100 [10:00:00<90:00:00]{'loss': 4.0, 'epoch': 0}\n 20%|█| 20/100 [20:00:00<80:00:00]{'loss': 3.0, 'epoch': 0.2}\n" +
			" 30%|█| 30/100 [30:00:00<70:00:00]{'loss': 2.0, 'epoch': 0.3}\n 20%|█| 20/100 [10:00:00<80:00:00]{'loss': 3.0, 'epoch': 0.2}\n" +
			" 30%|█| 30/100 [20:00:00<70:00:00]{'loss': 2.0, 'epoch': 0.3}\n 40%|█| 40/100 [30:00:00<60:00:00]{'loss': 1.0, 'epoch': 0.4}\n",
		want{"steps": 4, "last_step": 40, "restarts": 1, "median_step_time_s": 3600, "goodput": nil}, "clock starts again"},
	{"Hugging Face with a NaN that it logs as 0", "{'loss': 2.0, 'epoch': 0.1}\n{'loss': 0.0, 'grad_norm': tensor(nan, device='cuda:0'), 'epoch': 0.2}\n",
		want{"nonfinite": 1}, "logs a NaN loss as 0"},
	{"NeMo's bar with rounded steps and Lightning's mean loss",
		nemoBar(123455, 10, 5) + nemoBar(123456, 12, 4) + nemoBar(123457, 14, 3),
		want{"steps": 3, "last_step": 123457, "final_loss": 3, "median_step_time_s": 2}, ""},
	{"NeMo's bar with rounded steps and a count of something else", nemoBar(7, 10, 5) + nemoBar(8, 12, 4), want{"restarts": nil, "final_loss": 4}, "some steps are missing"},
	{"Megatron-DeepSpeed with equals signs, a curriculum, and only the auxiliary loss left",
		"  seq_length ......... 2048\n" + deepSpeed(1, " lm loss=5.0 |") + deepSpeed(2, "") + deepSpeed(3, " lm loss=4.0 |") +
			" validation loss at the end of training for val data | lm loss value: 4.5E+00 |\n validation loss at the end of training for test data | lm loss value: 9.0E+00 |\n",
		want{"steps": 2, "nonfinite": 1, "tokens_per_s": 256, "eval_loss": 4.5}, ""},
	{"old MaxText on two hosts without a prefix, and profiled",
		maxTextStep(4) + maxTextStep(4) + maxTextStep(5) + maxTextStep(6) + maxTextStep(5) + maxTextStep(6) +
			"completed profiler activation/deactivation step: 7, total_weights: 8, loss: 1.000\naverage loss after step=7: eval_loss=1.5, total_weights=8\n",
		want{"steps": 4, "restarts": 0, "tflops_per_gpu": 130, "eval_loss": 1.5}, ""},
	{"steps too quick for the clock", "10:00:00 completed step: 1, seconds: 0.01, loss: 2\n10:00:01 completed step: 2, seconds: 0.01, loss: 1\n", want{"goodput": 1}, ""},
	{"trainer_state.json with its clock",
		`{"log_history": [{"step": 5, "loss": 2.0, "train_runtime": 11}, {"step": 10, "loss": 1.0, "train_runtime": 21}, {"step": 10, "train_runtime": 90}]}`,
		want{"median_step_time_s": 2}, ""},
	{"W&B's chart against time", `"Relative Time (Process)","a - _step","a - loss","b - _step","b - loss"` + "\n0.5,0,3,,\n0.7,,,0,5\n1.5,1,2,1,4\n2.5,2,1,,\n",
		want{"a.last_step": 2, "a.final_loss": 1, "b.steps": 2, "b.final_loss": 4}, ""},
	{"W&B's history with its run time", "_step,_runtime,loss\n0,2,3\n1,4,2\n2,6,1\n", want{"median_step_time_s": 2}, ""},
	{"trainer_state.json",
		`{"log_history": [{"step": 5, "loss": 2.0, "grad_norm": 1.0}, {"step": 7, "eval_loss": 3.0}, {"step": 10, "loss": NaN, "grad_norm": Infinity}, {"step": 10, "train_loss": 7.0}]}`,
		want{"steps": 2, "final_loss": nil, "min_loss": 2, "nonfinite": 1, "eval_loss": 3}, ""},
	{"a table with units and a total", "Iteration;Train loss;Step time (ms);Peak memory (MiB);MFU\n1;2,5;1500;1024;40\n2;2,25;1700;2048;42\nmean;2,375;1600;1536;41\n",
		want{"steps": 2, "final_loss": 2.25, "median_step_time_s": 1.6, "peak_memory_gib": 2, "mfu": 0.41}, ""},
	{"a table sorted the other way", "step,loss,timestamp\n30,1,2026-01-01 00:01:00\n20,2,2026-01-01 00:00:30\n10,3,2026-01-01 00:00:00\n",
		want{"steps": 3, "restarts": 0, "final_loss": 1, "median_step_time_s": 3}, ""},
	{"a table of runs and phases", "run,split,step,loss\na,train,1,5\na,train,2,4\na,val,2,9\nb,train,1,3\nb,train,2,2\n",
		want{"runs": 2, "a.final_loss": 4, "a.eval_loss": 9, "b.final_loss": 2}, ""},
	{"a table of metrics by name", "step,tag,value\n1,lr,0.1\n2,lr,0.1\n1,train/loss,5\n2,train/loss,4\n", want{"steps": 2, "final_loss": 4, "restarts": 0}, ""},
	{"a table whose last number is cut", "step,loss,lr\n1,3,1e-4\n2,2,1e-", want{"steps": 1}, "ends in the middle"},
	{"losses in groups", "step,mtp/loss,train/lm_loss\n1,9,3\n", want{"final_loss": 3}, ""},
	{"steps within epochs", "epoch,step,loss,elapsed_s\n0,0,5,2\n0,1,4,4\n1,0,3,6\n1,1,2,8\n", want{"steps": 4, "last_step": 3, "median_step_time_s": 2}, ""},
	{"W&B's history as JSON Lines",
		`{"_step": 0, "train/global_step": 10, "train/loss": 3, "_timestamp": 1770000000.5}` + "\n" + `{"_step": 1, "train/global_step": 20, "train/loss": 2, "_timestamp": 1770000020.5}` + "\n" + `{"_step": 2, "tra`,
		want{"last_step": 20, "median_step_time_s": 2}, "ends in the middle"},
	{"W&B's chart", `"Step","a - b - train/loss","a - b - train/loss__MIN","c - train/loss"` + "\n" + `"0","3","1",""` + "\n" + `"1","2","1","NaN"` + "\n",
		want{"a - b.min_loss": 2, "c.steps": 1, "c.nonfinite": 1}, ""},
	{"TensorBoard", eventFile(), want{"steps": 3, "final_loss": 1.5, "restarts": 1, "nonfinite": 1, "median_step_time_s": 2, "tflops_per_gpu": 300}, ""},
	{"TensorBoard with a damaged record", strings.Replace(eventFile(), "throughput", "thr0ughput", 1), want{"steps": 3}, "left out 1 record"},
}

func eventFile() string {
	var file []byte
	sum := func(data []byte) {
		crc := crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
		file = binary.LittleEndian.AppendUint32(append(file, data...), (crc>>15|crc<<17)+0xa282ead8)
	}
	nested := func(field protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), content)
	}
	add := func(second float64, step uint64, tag string, value []byte) {
		event := protowire.AppendFixed64(protowire.AppendTag(nil, 1, protowire.Fixed64Type), math.Float64bits(1.7e9+second))
		event = protowire.AppendVarint(protowire.AppendTag(event, 2, protowire.VarintType), step)
		event = append(event, nested(5, nested(1, append(nested(1, []byte(tag)), value...)))...)
		sum(binary.LittleEndian.AppendUint64(nil, uint64(len(event))))
		sum(event)
	}
	simple := func(value float64) []byte {
		return protowire.AppendFixed32(protowire.AppendTag(nil, 2, protowire.Fixed32Type), math.Float32bits(float32(value)))
	}
	tensor := func(value float64) []byte {
		return nested(8, append([]byte{8, 2}, nested(4, binary.LittleEndian.AppendUint64(nil, math.Float64bits(value)))...))
	}
	for i, step := range []uint64{1, 2, 3, 2, 3} {
		loss, second := []float64{3, 2, math.NaN(), 2, 1.5}[i], float64(2*i)
		add(second, step, "throughput", simple(300))
		add(second, step, "lm loss", tensor(loss))
		add(second, 512*step, "lm loss vs samples", simple(loss))
		add(second, step, "iteration-time", simple(2))
	}
	return string(file)
}

func TestFormats(t *testing.T) {
	for _, sample := range samples {
		t.Run(sample.name, func(t *testing.T) {
			r := analyse(t, sample.log, "")
			if sample.want.check(t, r, 1e-9); sample.notice == "" && r.Notices != nil || sample.notice != "" && !says(r, sample.notice) {
				t.Errorf("the notices are %v, want %q", r.Notices, sample.notice)
			}
		})
	}
}

func TestATensorBoardDownloadIsReadByItsTag(t *testing.T) {
	const table = "Wall time,Step,Value\n1770000000.5,10,3\n1770000020.5,20,2\n"
	for _, name := range []string{"run-a-tag-loss-scale.csv", "run-a-tag-lm loss vs samples.csv", "run-a-tag-lm loss validation ppl.csv", "run-new_loss-tag-lr.csv"} {
		if _, err := enginetest.Try(Engine, fmt.Sprintf("data = %q", name), engine.Memory{name: []byte(table)}); err == nil || !strings.Contains(err.Error(), "set loss") {
			t.Errorf("%s: got %v, want no loss", name, err)
		}
	}
	for name, notice := range map[string]string{
		"run-test-tag-train_loss.csv": "", "loss.csv": "", "run-a-tag-eval_loss.csv": "stands for the training loss", "run-a-tag-Train_Samples_train_loss.csv": "each sample is a step",
	} {
		r := enginetest.Run(t, Engine, fmt.Sprintf("data = %q", name), engine.Memory{name: []byte(table)})
		if (want{"final_loss": 2}).check(t, r, 0); notice == "" && r.Notices != nil || notice != "" && !says(r, notice) {
			t.Errorf("%s: the notices are %v, want %q", name, r.Notices, notice)
		}
	}
	folder := engine.Memory{"d/run-a-tag-train_loss.csv": []byte(table), "d/run-a-tag-eval_loss.csv": []byte(strings.ReplaceAll(table, ",2\n", ",7\n"))}
	want{"runs": 1, "final_loss": 2}.check(t, enginetest.Run(t, Engine, "data = 'd'", folder), 0)
}

func TestNeMoStepsThatAreRounded(t *testing.T) {
	// bars prints some steps, with a count that is ahead of them by a lead.
	bars := func(from, to, lead int, printed func(step float64) string) (log string) {
		for step := from; step <= to; step++ {
			number := printed(float64(step))
			log += fmt.Sprintf("Epoch 0: 1%%|█| %d/9999 [00:%02d<9:00, reduced_train_loss=2.000, global_step=%s, consumed_samples=%[3]s]\r", step+lead, step-from, number)
		}
		return log + "\n"
	}
	exact := func(step float64) string { return fmt.Sprintf("%.1f", step) }
	bfloat := func(step float64) string { return exact(16 * math.RoundToEven(step/16)) } // from 2048 to 4096
	threeDigits := func(step float64) string {
		if step <= 3005 {
			return "3e+3"
		}
		return exact(step)
	}
	for _, c := range []struct {
		name, log string
		want      want
		warns     bool
	}{
		{"bfloat16", bars(2100, 2139, 1, bfloat), want{"steps": 40, "first_step": 2100, "last_step": 2139, "restarts": 0, "tokens_per_s": nil}, false},
		{"bfloat16, and a count of something else", bars(2100, 2139, 500, bfloat), want{"steps": 4, "restarts": 0}, true},
		{"exact, and a count of something else", bars(2048, 2057, 500, exact), want{"steps": 10, "first_step": 2048, "tokens_per_s": 8}, false},
		{"exact, and a late bar", bars(2048, 2057, 2, exact), want{"steps": 10, "first_step": 2048}, false},
		{"three digits, and a late bar", bars(3000, 3009, 2, threeDigits), want{"steps": 10, "first_step": 3000}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := analyse(t, c.log, "seq_len = 8")
			if c.want.check(t, r, 0); says(r, "some steps are missing") != c.warns {
				t.Errorf("the notices are %v", r.Notices)
			}
		})
	}
}

func FuzzReaders(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample.log))
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		files := engine.Memory{"log": log}
		if _, err := enginetest.Try(Engine, "data = 'log'", files); err == nil {
			enginetest.Run(t, Engine, "data = 'log'", files)
		} else if strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
	})
}
