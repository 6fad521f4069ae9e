- insert:
    - id: dsh-atelier
      name: dsh-atelier
