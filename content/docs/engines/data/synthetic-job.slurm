#!/bin/bash
# A synthetic job, written for this manual.
#SBATCH --nodes=16
#SBATCH --gres=gpu:h100:8

TP=${TP:-8}
MODEL=(
  --num-layers 80 --hidden-size 8192 --ffn-hidden-size 28672
  --num-attention-heads 64 --group-query-attention --num-query-groups 8
  --swiglu --normalization RMSNorm --position-embedding-type rope
  --disable-bias-linear --untie-embeddings-and-output-weights
  --tokenizer-type HuggingFaceTokenizer --tokenizer-model "$HOME/Llama-3.1-70B"
)
LAYOUT="--tensor-model-parallel-size $TP --sequence-parallel --pipeline-model-parallel-size 4"
LAYOUT+=" --num-layers-per-virtual-pipeline-stage 5 --use-distributed-optimizer --overlap-grad-reduce"

srun torchrun --nnodes "$SLURM_NNODES" --nproc-per-node 8 pretrain_gpt.py "${MODEL[@]}" $LAYOUT \
  --seq-length 8192 --micro-batch-size 2 --global-batch-size $((SLURM_NNODES * 16)) \
  --train-iters 500000 --bf16
