repo:
  namespace: corewise
