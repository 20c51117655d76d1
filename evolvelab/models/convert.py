"""Turns a SmolLM-style checkpoint into a quantised GGUF file in the user's cache."""

import json
import re
from math import prod
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from filelock import FileLock, Timeout

from evolvelab.core.digest import digest
from evolvelab.core.errors import InputError
from evolvelab.core.models import OnProgress
from evolvelab.core.places import cache_folder
from evolvelab.models.hub import MissingFile, fetch
from evolvelab.models.safetensors import Weights, list_weights
from evolvelab.models.secrets import explain

FORMAT = 1
"""Part of the file's name, so that a change to the conversion makes new files."""
FOUR_BITS_FROM = 1e9
"""Smaller models lose too much at four bits."""

_USE_GGUF = "Give a GGUF of it instead, as local:FILE.gguf or local:OWNER/REPOSITORY/FILE.gguf."
_Type = gguf.GGMLQuantizationType


def converted(source: str, progress: OnProgress) -> Path:
    """The GGUF for a hub repository or a folder. It is made once, even if several processes ask at the same time."""
    target = cache_folder() / "models" / f"{_label(source)}.v{FORMAT}.gguf"
    if target.is_file():
        return target
    partial = target.with_suffix(".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(target.with_suffix(".lock"))
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            progress(f"Waiting for another process to convert {source}", 0, None)
            held = lock.acquire()
        with held:
            try:
                if not target.is_file():
                    _convert(source, partial, progress)
                    partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        fix = "Free some space, or set EVOLVELAB_CACHE to another folder."
        raise InputError(f"{target.parent}: cannot be written ({explain(error)}). {fix}") from None
    except (KeyError, ValueError, gguf.QuantError) as error:
        problem = f"its files are damaged or of an unknown form ({explain(error)})"
        raise InputError(f"local:{source} cannot be converted: {problem}. {_USE_GGUF}") from None
    return target


def _label(source: str) -> str:
    folder = Path(source).expanduser()
    if not folder.is_dir():
        return re.sub(r"[^\w.-]", "--", source)
    files = sorted((file.name, file.stat().st_mtime_ns) for file in folder.iterdir())
    return f"{folder.resolve().name}-{digest(str(folder.resolve()), files)[:8]}"


def _convert(source: str, target: Path, progress: OnProgress) -> None:
    def read(filename: str) -> Any:
        return json.loads(fetch(source, filename, progress).read_bytes())

    try:
        config = read("config.json")
    except MissingFile as error:
        raise InputError(f"{error} If it holds GGUF files, name one: local:{source}/FILE.gguf.") from None
    unusual = any(config.get(feature) for feature in ("rope_scaling", "attention_bias", "quantization_config"))
    if config.get("model_type") != "llama" or unusual:
        raise InputError(
            f"local:{source} has the architecture {config.get('model_type')!r}, and only plain Llama models "
            f"such as SmolLM2 can be converted here. {_USE_GGUF}"
        )
    tokenizer = read("tokenizer.json")
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    if [step["type"] for step in steps] != ["Digits", "ByteLevel"]:
        raise InputError(f"local:{source} has a tokenizer unlike SmolLM2's, which cannot be converted. {_USE_GGUF}")
    try:
        shards = [fetch(source, "model.safetensors", progress)]
    except MissingFile:
        names = sorted(set(read("model.safetensors.index.json")["weight_map"].values()))
        shards = [fetch(source, name, progress) for name in names]
    weights = {name: tensor for shard in shards for name, tensor in list_weights(shard).items()}
    writer = gguf.GGUFWriter(target, "llama")
    try:
        _describe_model(writer, config)
        _describe_tokenizer(writer, config, tokenizer, read("tokenizer_config.json"))
        _write_weights(writer, config, weights, f"Converting {source}", progress)
    finally:
        writer.close()


def _head_size(config: dict[str, Any]) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads", config["num_attention_heads"]))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10000))
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def _describe_tokenizer(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any], settings: dict[str, Any]
) -> None:
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    listed = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([kind for _, kind in listed])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(int(np.ravel(config["eos_token_id"])[0]))
    writer.add_add_bos_token(False)
    if template := settings.get("chat_template"):
        writer.add_chat_template(template)


def _write_weights(
    writer: gguf.GGUFWriter, config: dict[str, Any], weights: dict[str, Weights], what: str, progress: OnProgress
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    large = sum(prod(tensor.shape) for tensor in weights.values()) >= FOUR_BITS_FROM
    plan, total = [], 0
    for original, tensor in weights.items():
        if (name := names.get_name(original, try_suffixes=(".weight",))) is None:
            raise ValueError(f"unknown tensor {original}")
        in_layer = name.startswith("blk.")
        kind = _Type.F32 if len(tensor.shape) == 1 else _Type.Q4_0 if large and in_layer else _Type.Q8_0
        shape = gguf.quant_shape_to_byte_shape(tensor.shape, kind)
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), prod(shape), raw_dtype=kind)
        plan.append((name, tensor, kind))
        total += prod(shape)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    done, head = 0, _head_size(config)
    for name, tensor, kind in plan:
        blocks = tensor.blocks(head)
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            # llama.cpp rotates neighbouring rows of a head, where the checkpoint pairs its two halves.
            blocks = (block.reshape(2, head // 2, -1).swapaxes(0, 1).reshape(head, -1) for block in blocks)
        data = np.concatenate([gguf.quantize(block, kind) for block in blocks])
        writer.write_tensor_data(data)
        done += data.nbytes
        progress(what, done, total)
