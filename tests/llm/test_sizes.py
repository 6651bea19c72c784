import pytest

from bot.llm.sizes import billions_in_config, billions_in_name


@pytest.mark.parametrize(
    ("name", "billions"),
    [
        ("ollama/llama3.1:8b-instruct-q4_K_M", 8),
        ("builtin/HuggingFaceTB/SmolLM2-1.7B-Instruct", 1.7),
        ("builtin/HuggingFaceTB/SmolLM2-360M-Instruct", 0.36),
        ("openai/Qwen2.5-7B-Instruct-1M", 7),
        ("openrouter/qwen/qwen3-30b-a3b", 30),
        ("openai/stablelm-2-zephyr-1_6b", 1.6),
        ("openai/mixtral-8x7b", 56),
        ("ollama/gemma3n:e4b", 4),
        ("openai/bard-4bit", None),
        ("openrouter/minimax/minimax-m2", None),
        ("anthropic/claude-sonnet-5", None),
    ],
)
def test_the_size_in_a_name(name, billions):
    assert billions_in_name(name) == billions


def test_the_size_in_a_configuration():
    smollm3 = {"hidden_size": 2048, "intermediate_size": 11008, "num_hidden_layers": 36, "vocab_size": 128256}
    assert billions_in_config(smollm3) == pytest.approx(3.08, rel=0.05)
    assert billions_in_config({"n_embd": 768}) is None
