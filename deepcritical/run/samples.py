"""Questions that the sample library covers."""

SAMPLE_QUESTIONS = (
    "Does BCG prevent tuberculosis?",
    "Does hydroxychloroquine reduce COVID-19 deaths?",
    "Does magnesium reduce deaths after myocardial infarction?",
    "Does warfarin prevent stroke in atrial fibrillation?",
    "Does passive smoking cause lung cancer?",
)
