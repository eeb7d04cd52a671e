metadata:
  <<: text
