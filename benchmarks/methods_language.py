"""The methods benchmark's rows for language models and augmentation."""

from benchmarks.methods_rows import Row

# The paper's 500 warm-up steps at 2e-5 would outlast the training of so few people.
_BRIEF = {"epochs": 8, "warmup_steps": 0, "learning_rate": 5e-4}

ROWS = [
    *(
        Row(method, _BRIEF, task, visits=2)
        for method in ("bert-finetune", "lora-finetune")
        for task in ("state", "change")
    ),
    Row("masked-prompt", {"epochs": 4}, people=40),
    Row("lora-prompt", {"epochs": 4}, people=40),
    Row("conditional", {"epochs": 3, "learning_rate": 1e-3}, people=40, weak=True),
    Row("prompt-tuning", {"epochs": 3}, people=40, weak=True),
    Row("bert-finetune", _BRIEF, augment=("synonyms", "masked-lm", "deletion"), people=40),
    Row("bert-finetune", _BRIEF, augment=("paraphrase",), people=40),
]
