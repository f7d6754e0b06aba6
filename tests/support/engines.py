"""The engines and Promela back ends that every construct must work in."""

ENGINES = ("abc", "spin", "spin-processes")
PROMELA_BACKENDS = ("promela-flat", "promela")
