image_width: 320
image_height: 240
camera_matrix:
  rows: 3
  cols: 3
  data: [228.0, 0.0, 160.0, 0.0, 228.0, 120.0, 0.0, 0.0, 1.0]
