<!-- include svg.css -->
<!-- data -->
<!-- include svg.js -->
