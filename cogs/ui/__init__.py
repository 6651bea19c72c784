"""What members see and press: answers, cards, buttons, forms and pages."""
