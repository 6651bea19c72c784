import json

from benchmarks.recall import measure
from benchmarks.recall_cases import conversation_stories
from tests.memory.stories import story


async def test_the_benchmark_counts_only_evidence_that_is_recalled(tmp_path):
    turns = [{"dia_id": f"D1:{line.key}", "speaker": line.speaker, "text": line.text} for line in story()]
    questions = [
        {"question": "Where is the sword?", "evidence": ["D1:5", "D9:9"], "category": 1},
        {"question": "Where is the sword?", "evidence": ["D1:5", "D1:39"], "category": 2},
        {"question": "Who stole the moon?", "evidence": ["D1:7"], "category": 5},
    ]
    path = tmp_path / "1.json"
    path.write_text(json.dumps({"session_1": turns, "qa": questions}))
    scores = await measure([next(conversation_stories(path))], 30, tmp_path / "vectors")
    assert scores["Plain question", "Threadbard"] == scores["Plain question", "Baseline"] == [1, 0.5]
    assert scores["Follow-up to the reply", "Threadbard"] == [1, 0.5]
    assert scores["Follow-up to the reply", "Baseline"][0] == 0
