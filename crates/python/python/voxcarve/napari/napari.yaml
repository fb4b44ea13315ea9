name: voxcarve
display_name: Voxcarve
categories: [Annotation, Segmentation]
contributions:
  commands:
    - id: voxcarve.panel
      title: Carve and label volumes
      python_name: voxcarve.napari:Panel
  widgets:
    - command: voxcarve.panel
      display_name: Volume editor
