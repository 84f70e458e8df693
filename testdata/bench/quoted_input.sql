COPY sales TO 'quoted.csv' (FORCE_QUOTE *);
