"""Why two entities were not merged, in words."""

from samewise.engine.kernels import evidence

OBSTACLES = {
    evidence.NOT_DISTINCTIVE: "only their surroundings agree",
    evidence.TOO_COMMON: "what they share is too common to single one person out",
    evidence.ELSEWHERE: "only the name agrees, and their sites and contacts differ",
    evidence.AMBIGUOUS: "one of them fits another entity about as well",
    evidence.SAME_SOURCE: "it would take two records of one source, and link rules that out",
    evidence.DECIDED_APART: "a decision keeps them apart",
}
