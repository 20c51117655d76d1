"""Who proposes a child: a capable model (`free`), a small one (`menu`), `rules`, or chance (`at_random`)."""
