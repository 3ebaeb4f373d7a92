"""FollowTheMoney, BODS and nomenklatura's judgements, in and out."""
